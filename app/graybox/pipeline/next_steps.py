"""The command that naturally follows a verb, which the command line prints as a hint."""

from contextlib import suppress

from graybox.errors import GrayboxError
from graybox.fitters.registry import suggested_fitter
from graybox.settings.view_names import OBJECTS
from graybox.store.cards import kind_of
from graybox.store.entries import Entry
from graybox.store.profiles import GALLERY
from graybox.store.storage import Storage


def after_import(entry: Entry, like: Entry | None = None) -> list[str]:
    """`like` is the model that lent its view to a text of rules."""
    env = entry.card.env
    if kind_of(entry.card) != "tree":
        return distill_command(entry) if env.domain == "images" else ["explain", entry.ref]
    if not env.can_be_scored:
        return ["show", entry.ref]
    return ["compare", entry.ref, like.ref] if like else ["evaluate", entry.ref]


def after_training(oracle: Entry) -> list[str]:
    """Suggest `explain`, or `generate` where play is so slow that `explain` takes hours."""
    if oracle.card.env.budget.uses_workers:
        return ["generate", oracle.ref, "100000"]
    return ["explain", oracle.ref]


def after_objects(storage: Storage, source: Entry | None, env_id: str) -> list[str]:
    """Suggest the way to a tree on objects, from what the user named or has stored of the game."""
    source = source or _an_oracle_of(storage, env_id)
    if source is None:
        return ["train", env_id, "PPO", "2M"]
    return {
        "oracle": ["explain", source.ref, "--view", OBJECTS],
        "dataset": ["distill", source.ref, suggested_fitter("features").name, "--view", OBJECTS],
        "tree": ["show", source.ref],
    }[kind_of(source.card)]


def _an_oracle_of(storage: Storage, env_id: str) -> Entry | None:
    for entry in (*storage.profile().entries(), *storage.profile(GALLERY).entries()):
        with suppress(GrayboxError):
            if kind_of(entry.card) == "oracle" and entry.card.env_record.id == env_id:
                return entry
    return None


def distill_command(dataset: Entry) -> list[str]:
    return ["distill", dataset.ref, suggested_fitter(dataset.card.env.domain).name]
