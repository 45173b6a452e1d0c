"""From a form to a job. A request names only stored files, and never a path or a module."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from graybox.envs.catalogue import resolve_env
from graybox.errors import one_of
from graybox.pipeline import making
from graybox.pipeline.defaults import resolved
from graybox.pipeline.parents import oracle_entry
from graybox.pipeline.sampling import dataset_card
from graybox.settings.counts import parse_steps
from graybox.settings.fields import Settings, parse_settings
from graybox.settings.verbs import (
    ALGORITHMS,
    TEACHER,
    TREE_TYPES,
    AuditSettings,
    DistillSettings,
    EvaluateSettings,
    ExplainSettings,
    GenerateSettings,
    TrainSettings,
)
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.web.lab import work

Verb = Literal["explain", "train", "generate", "distill", "evaluate", "audit"]
Text = Annotated[str, Meta(max_length=300)]

SETTINGS: dict[Verb, type[Settings]] = {
    "explain": ExplainSettings,
    "train": TrainSettings,
    "generate": GenerateSettings,
    "distill": DistillSettings,
    "evaluate": EvaluateSettings,
    "audit": AuditSettings,
}


class Form(Struct, frozen=True, forbid_unknown_fields=True):
    verb: Verb
    source: Text
    """The REF to work on, or the environment to train in."""
    kind: Text = ""
    """The algorithm, or the type of tree."""
    steps: Text | int = ""
    settings: dict[Text, Any] = {}
    profile: Text | None = None
    name: Text | None = None


@dataclass(frozen=True)
class Order:
    title: str
    work: work.Work
    told: tuple[Any, ...]
    profile: Profile
    """Where it writes."""
    name: str | None = None
    ref: str | None = None
    study: str | None = None


def order_of(storage: Storage, form: Form) -> Order:
    settings: Any = parse_settings(SETTINGS[form.verb], form.settings)
    profile = storage.profile(form.profile)
    if form.verb in ("evaluate", "audit"):
        model = storage.registered(form.source)
        told, home = (storage, model, settings), storage.profile(model.profile)
        if form.verb == "audit":
            return Order(f"Audit {model.ref}", work.audit, told, home, ref=model.ref)
        other = settings.env if model.card.env.images else None
        images = storage.registered(other) if other else None
        return Order(f"Score {model.ref}", work.score, (*told, images), home, ref=model.ref)
    profile.check_free(form.name)
    return Order(*_making(storage, form, settings), profile, form.name)


def _making(storage: Storage, form: Form, settings: Any) -> tuple[str, work.Work, tuple[Any, ...]]:
    if form.verb == "train":
        algo = one_of(form.kind, (*ALGORITHMS, TEACHER), "algorithm")
        steps = parse_steps(str(form.steps).strip())
        if algo == TEACHER:
            images = storage.registered(form.source)
            return f"Train a {algo} on {images.ref}", work.teach, (images, steps, settings)
        env = resolve_env(form.source)
        start = storage.registered(settings.start) if settings.start else None
        return f"Train {algo} on {env.id}", making.make_oracle, (start, env, algo, steps, settings)
    source = storage.registered(form.source)
    if form.verb == "explain":
        return f"Explain {source.ref}", work.explain, (source, settings)
    if form.verb == "generate":
        told = (source, source.card.env, parse_steps(str(form.steps).strip()), settings)
        return f"Record {source.ref}", making.make_dataset, told
    kind = one_of(form.kind, TREE_TYPES, "tree type")
    resolved(settings, kind, dataset_card(source).env)
    oracle = oracle_entry(storage, source, settings, Storage.registered)
    return f"Distil {source.ref} into {kind}", making.make_tree, (source, oracle, kind, settings)
