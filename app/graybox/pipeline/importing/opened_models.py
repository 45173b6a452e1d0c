"""Opening models for one verb, without storing those that need an import."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from graybox.pipeline.importing.any_file import import_path, needs_import
from graybox.pipeline.importing.options import ImportOptions, Tell
from graybox.play.policy import Policy
from graybox.store.load_model import load_model
from graybox.store.profiles import Profile
from graybox.store.rules_file import holds_rules
from graybox.store.storage import Storage


def opened_models(
    storage: Storage, sources: Sequence[str], options: ImportOptions, scratch: Path, tell: Tell
) -> tuple[list[Policy], list[str]]:
    """Return the models and their references. Foreign files are imported into `scratch`.

    A text of rules takes its environment and its view from the first model that is no such text.
    """
    models: dict[str, Policy] = {}
    refs = {}
    for source in sorted(dict.fromkeys(sources), key=lambda own: holds_rules(Path(own))):
        if needs_import(path := Path(source)):
            lender = next(iter(models.values()), None) if holds_rules(path) else None
            own = replace(options, like=lender)
            entry, refs[source] = import_path(Profile("", scratch), path, own, None, tell), source
        else:
            entry = storage.resolve(source)
            refs[source] = entry.ref
        models[source] = load_model(entry)
    return [models[own] for own in sources], [refs[own] for own in sources]
