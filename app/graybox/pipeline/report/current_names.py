"""Finding a study's models by their content, as they may have been renamed or removed since."""

from contextlib import suppress
from functools import cache
from typing import TypeVar
from urllib.parse import urlencode

from msgspec import structs

from graybox.errors import GrayboxError
from graybox.pipeline.study.steps import tree_mode
from graybox.store.entries import Entry
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.store.study_results import ModelResult, Study

_Model = TypeVar("_Model", bound=ModelResult)


def with_current_names(storage: Storage, study: Study, profile: Profile) -> Study:
    """Give each model the reference that it has now, or mark it as gone."""

    @cache
    def entries_in(home: Profile) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in home.entries():
            with suppress(GrayboxError, OSError):
                for own in (entry, *(entry.at(point.names[0]) for point in entry.front)):
                    found.setdefault(own.card.id, []).append(own)
        return found

    homes, listed = storage.profiles(), {model.ref for model in study.models}

    def current(model: _Model) -> _Model:
        old_home, mode = model.ref.partition("/")[0], getattr(model, "mode", None)
        for home in sorted(homes, key=lambda home: (home.name != old_home, home != profile)):
            same = entries_in(home).get(model.id, [])
            refs = [entry.ref for entry in same if mode in (None, tree_mode(entry))]
            if refs:
                # Two settings can give equal trees, and each keeps to its own file if it can.
                own = min(refs, key=lambda ref: (ref != model.ref, ref in listed))
                return structs.replace(model, ref=own)
        return structs.replace(model, is_gone=True)

    tasks = [
        structs.replace(
            task,
            oracles=list(map(current, task.oracles)),
            datasets=list(map(current, task.datasets)),
            trees=list(map(current, task.trees)),
        )
        for task in study.tasks
    ]
    return structs.replace(study, name=profile.name, tasks=tasks)


def viewer_address(model: ModelResult) -> str | None:
    """Link by content id, so that a report which is open or saved still follows a rename."""
    return None if model.is_gone else f"/viewer?{urlencode({'model': model.ref, 'id': model.id})}"


def marked_if_gone(text: str, model: ModelResult) -> str:
    return f"{text} (removed)" if model.is_gone else text
