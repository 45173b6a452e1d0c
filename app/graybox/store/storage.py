"""The storage is the folder of all profiles. It finds the file that a reference names."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from graybox import bundled_files
from graybox.errors import GrayboxError, did_you_mean
from graybox.store.card_reading import SUFFIXES
from graybox.store.entries import Entry, GoneError
from graybox.store.names import AT, called, check_name, is_name
from graybox.store.profiles import DEFAULT, GALLERY, MARKER, STUDY_LOCK, Profile
from graybox.store.safe_files import DRAFT, claimed, draft_in, write_atomically

_FRONT_REF = re.compile(rf"(?P<ref>(.*/)?[^/{AT}]+){AT}(?P<point>\w+)")


class Storage:
    def __init__(self, root: str | os.PathLike[str] | None = None) -> None:
        self.root = Path(root or os.environ.get("GRAYBOX_STORAGE") or "storage").absolute()
        self._current_file = self.root / ".current"

    def profiles(self) -> list[Profile]:
        """List the gallery and then the user's own profiles, which always include `default`."""
        made = {marker.parent.name for marker in self.root.glob(f"*/{MARKER}")}
        names = sorted(filter(is_name, (made | {DEFAULT}) - {GALLERY}), key=str.casefold)
        own = [Profile(name, self.root / name) for name in names]
        return [Profile(GALLERY, bundled_files.MODELS), *own]

    def profile(self, name: str | None = None) -> Profile:
        """Return the profile of that name, or the current one if no name is given."""
        if name is None:
            chosen = (
                self._current_file.read_text("utf-8", "replace")
                if self._current_file.exists()
                else ""
            )
            return self._find_profile(chosen.strip()) or self.profile(DEFAULT)
        if profile := self._find_profile(check_name(name, "profile")):
            return profile
        hint = did_you_mean(name, (profile.name for profile in self.profiles()))
        raise GrayboxError(
            f"There is no profile {name!r}.{hint} `gray info` lists the profiles, "
            "and `gray profile-create` makes one."
        )

    def create_profile(self, name: str) -> Profile:
        if self._find_profile(name):
            raise GrayboxError(f"Profile {name} exists already. Choose another name.")
        (profile := self.profile_for(name)).prepare()
        return profile

    def profile_for(self, name: str) -> Profile:
        """Return the writable profile of that name, or the one that `prepare` would create."""
        if profile := self._find_profile(check_name(name, "profile")):
            profile.check_writable()
            return profile
        profile = Profile(name, self.root / name)
        # A process may have been killed after it made the folder and before it wrote the marker.
        if profile.folder.exists() and not _holds_only_drafts(profile.folder):
            raise GrayboxError(f"{profile.folder} exists, and is no profile. Choose another name.")
        return profile

    def set_current(self, profile: Profile) -> None:
        profile.check_writable()
        write_atomically(self._current_file, profile.name.encode())

    def delete_profile(self, profile: Profile) -> None:
        profile.check_writable()
        if (lock := profile.folder / STUDY_LOCK).exists():
            with claimed(lock, f"The study {profile.name} is running. Wait for it, or stop it."):
                pass
        if self.profile() == profile:
            self._current_file.unlink(missing_ok=True)
        if (profile.folder / MARKER).exists():
            # It leaves in one step, so that a killed process never leaves a part of it.
            with draft_in(self.root) as hidden:
                profile.folder.rename(hidden)

    def resolve(self, ref: str, profile: Profile | None = None) -> Entry:
        """Find the file that a user named by `NAME`, `PROFILE/NAME` or a path.

        A bare name is looked up in `profile` or the current one, and then in the gallery.
        """
        if (front := _FRONT_REF.fullmatch(ref)) and not os.path.exists(ref):
            return self.resolve(front["ref"], profile).at(front["point"])
        path = Path(ref)
        names_a_file = path.suffix in SUFFIXES.values()
        if names_a_file and os.path.isfile(path):
            at_path = self._entry_at(path)
            # Within the storage, the path of `agent` can read the same as the name `agent.zip`.
            with suppress(GrayboxError):
                if at_path.profile and ref in (path.name, f"{at_path.profile}/{path.name}"):
                    return self.profile(at_path.profile).get(path.name)
            return at_path
        if is_name(ref):
            home = profile or self.profile()
            found = self.find_near(home, ref)
            if found or not names_a_file:
                return found or home.get(ref)
        if names_a_file and not self._find_profile(ref.partition("/")[0]):
            raise GrayboxError(f"There is no file {ref}. Check the path, or see `gray list`.")
        return self.resolve_stored(ref)

    def find_near(self, home: Profile, name: str) -> Entry | None:
        """Find a bare name in `home`, or else in the gallery."""
        return home.find(name) or self.profile(GALLERY).find(name)

    def resolve_stored(self, ref: str) -> Entry:
        """Find the file named `PROFILE/NAME`. Requests use this, as it never accepts a path."""
        if front := _FRONT_REF.fullmatch(ref):
            return self.resolve_stored(front["ref"]).at(front["point"])
        profile, _, name = ref.partition("/")
        if not (is_name(profile) and is_name(Path(name).stem) and Path(name).name == name):
            raise GrayboxError(
                f"{ref[:200]!r} names no stored model. Give PROFILE/NAME, as `gray list` shows it."
            )
        return self.profile(profile).get(name)

    def find_by_id(self, content_id: str | None, near: Entry | None = None) -> Entry | None:
        """Find the file with this content id, whatever its name.

        `near`'s folder is searched first, and the trees on the curves of searches come last.
        """
        on_curves = []
        for entry in self._entries_from(near) if content_id else ():
            with suppress(GrayboxError):
                if entry.card.id == content_id:
                    return entry
                on_curves += [entry.at(p.names[0]) for p in entry.front if p.id == content_id]
        return next(iter(on_curves), None)

    def find_again(self, ref: str, content_id: str | None) -> Entry:
        """Find the model that was stored as `ref` and had this id, or raise a `GoneError`.

        Among equal copies, the one that still has the name comes first, and then its profile.
        A request that gives no id gets whatever has the name.
        """
        if content_id is None:
            return self.resolve_stored(ref)
        near = None
        with suppress(GrayboxError):
            if (named := self.resolve_stored(ref)).card.id == content_id:
                return named
        if profile := self._find_profile(ref.partition("/")[0]):
            near = next(iter(profile.entries()), None)
        if found := self.find_by_id(content_id, near):
            return found
        raise GoneError.of(ref)

    def locate(self, entry: Entry) -> Entry | None:
        """Return where the model that `entry` holds is now, even if that is another profile."""
        with suppress(GoneError):
            return entry.again()
        moved = self.find_by_id(entry.card.id)
        return moved if moved and moved.holds(entry.card) else None

    def check_removable(self, entry: Entry) -> None:
        if entry.point:
            whole = Entry(entry.path, entry.profile).ref
            raise GrayboxError(
                f"{entry.ref} lies within {whole}, and goes where that goes. Name {whole} instead."
            )
        if entry.profile is None:
            raise GrayboxError(
                f"{entry.ref} lies outside the storage, so Graybox leaves it alone. "
                "Delete the file yourself."
            )
        self.profile(entry.profile).check_writable()

    def remove(self, entry: Entry) -> None:
        self.check_removable(entry)
        with self.profile(entry.profile).locked():
            entry.check_in_place()
            entry.path.unlink()
            for companion in entry.companions:
                companion.unlink(missing_ok=True)

    def rename(self, entry: Entry, name: str) -> Entry:
        self.check_removable(entry)
        profile = self.profile(entry.profile)
        renamed = Entry(entry.path.with_stem(check_name(name, "model")), profile.name)
        with profile.locked():
            entry.check_in_place()
            others = [other for other in profile.entries() if other.path.name != entry.path.name]
            if any(other.name.casefold() == name.casefold() for other in others):
                raise GrayboxError(f"{renamed.ref} exists already. Choose another name.")
            moving = [
                (old, old.with_name(renamed.path.name + old.name.removeprefix(entry.path.name)))
                for old in entry.companions
                if old.exists()
            ]
            # The companions are copied first, so that a killed process never parts them from
            # the model.
            for old, new in moving:
                write_atomically(new, old.read_bytes())
            entry.path.rename(renamed.path)
            for old, new in moving:
                if not old.samefile(new):
                    old.unlink()
        return renamed

    def _entries_from(self, near: Entry | None) -> Iterator[Entry]:
        if near:
            neighbours = Profile("", near.path.parent).entries()
            yield from (Entry(neighbour.path, near.profile) for neighbour in neighbours)
        for profile in self.profiles():
            yield from profile.entries()

    def _entry_at(self, path: Path) -> Entry:
        folder = path.parent.resolve()
        homes = [profile for profile in self.profiles() if profile.folder.resolve() == folder]
        return Entry(path, homes[0].name if homes else None)

    def _find_profile(self, name: str) -> Profile | None:
        return next(iter(called(name, self.profiles(), lambda profile: profile.name)), None)


def _holds_only_drafts(folder: Path) -> bool:
    return folder.is_dir() and all(path.name.startswith(DRAFT) for path in folder.iterdir())
