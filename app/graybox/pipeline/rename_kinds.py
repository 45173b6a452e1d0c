"""Renaming the kinds of object of a stored tree. It plays the same, and keeps its id and notes."""

from collections import Counter
from collections.abc import Iterable, Mapping

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError, did_you_mean
from graybox.objects.finder import MAX_NAME_LENGTH
from graybox.prose import listed
from graybox.store.cards import TreeCard
from graybox.store.entries import Entry
from graybox.store.node_names_and_bookmarks import MarksFile, plain_text
from graybox.store.profiles import GALLERY
from graybox.store.safe_files import write_atomically
from graybox.store.storage import Storage
from graybox.store.tree_file import with_view
from graybox.views.found_objects import as_object_view
from graybox.views.object_view import ObjectView


def rename_kinds(
    storage: Storage, entry: Entry | None, names: Mapping[str, str], copy_name: str | None
) -> Entry:
    """Rename in place, or in a copy in the current profile if it is given a name."""
    if not names:
        raise GrayboxError("--name is for a renamed copy of a tree. Add --rename, or leave it out.")
    card = entry and entry.card
    if not (entry and isinstance(card, TreeCard) and (view := as_object_view(card.view))):
        raise GrayboxError(
            "The names of kinds are stored with a tree on objects, and this is none. "
            "Make one with --view objects, and rename its kinds."
        )
    content = with_view(entry.path, card, _renamed(view, card.env, names))
    if copy_name is not None:
        return _add_copy(storage, entry, content, copy_name)
    if entry.profile in (GALLERY, None):
        raise GrayboxError(
            f"{entry.ref} lies outside your profiles, so Graybox leaves it as it is. "
            "Add --name for a renamed copy."
        )
    if entry.point:
        raise GrayboxError(f"{entry.ref} lies within another tree. Add --name for a renamed copy.")
    with storage.profile(entry.profile).locked():
        entry.check_in_place()
        write_atomically(entry.path, content)
    return Entry(entry.path, entry.profile)


def _add_copy(storage: Storage, entry: Entry, content: bytes, name: str) -> Entry:
    profile, notes, marks = storage.profile(), entry.notes(), MarksFile(storage, entry).read()
    profile.check_free(name)
    return profile.add("tree", name, lambda path: write_atomically(path, content), notes, marks)


def _renamed(view: ObjectView, env: EnvSpec, names: Mapping[str, str]) -> ObjectView:
    kinds = view.finder.names
    for old in names:
        if old not in kinds:
            raise GrayboxError(
                f"The tree has no kind {old!r}.{did_you_mean(str(old), kinds)} "
                f"Its kinds are {listed([repr(kind) for kind in kinds])}."
            )
    plain = {old: _checked_name(new) for old, new in names.items()}
    if twice := _repeated(plain.get(kind, kind) for kind in kinds):
        raise GrayboxError(f"Two kinds would be named {twice!r}. Give each a name of its own.")
    renamed = view.renamed(plain)
    if twice := _repeated(feature.name for feature in renamed.features(env)):
        raise GrayboxError(f"Two features would be named {twice!r}. Choose another name.")
    return renamed


def _checked_name(text: object) -> str:
    name = plain_text(text).strip() if isinstance(text, str) else ""
    if not 0 < len(name) <= MAX_NAME_LENGTH or "=" in name:
        raise GrayboxError(
            f"{str(text)[: 2 * MAX_NAME_LENGTH]!r} cannot name a kind. "
            f"Use 1 to {MAX_NAME_LENGTH} characters, with no = among them."
        )
    return name


def _repeated(names: Iterable[str]) -> str | None:
    """Names that differ only in their letter case read as one."""
    ((name, count),) = Counter(name.casefold() for name in names).most_common(1)
    return name if count > 1 else None
