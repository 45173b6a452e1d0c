"""This module turns a form into a job. A form names only stored files, never a path or a module."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from graybox.envs.resolving import resolve_env
from graybox.errors import one_of
from graybox.fitters.fit_request import FitRequest, fitter_options
from graybox.pipeline import worker_verbs
from graybox.pipeline.oracle_lookup import oracle_entry
from graybox.settings.comparing import CompareSettings
from graybox.settings.fields import Settings, parse_settings
from graybox.settings.options import Option, options_of
from graybox.settings.step_counts import parse_steps
from graybox.settings.verbs import (
    ALGORITHMS,
    TEACHER,
    AuditSettings,
    EvaluateSettings,
    ExplainSettings,
    GenerateSettings,
    TrainSettings,
)
from graybox.store.entries import Entry
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.web.lab import job_verbs
from graybox.web.lab.held_models import HeldModels

Verb = Literal["explain", "train", "generate", "distill", "evaluate", "audit", "check", "compare"]
Text = Annotated[str, Meta(max_length=300)]

MEASURING: tuple[Verb, ...] = ("evaluate", "audit", "check", "compare")
"""These verbs make no file."""
SETTINGS: dict[Verb, type[Settings]] = {
    "explain": ExplainSettings,
    "train": TrainSettings,
    "generate": GenerateSettings,
    "evaluate": EvaluateSettings,
    "audit": AuditSettings,
    "check": Settings,
    "compare": CompareSettings,
}


class JobForm(Struct, frozen=True, forbid_unknown_fields=True):
    verb: Verb
    source: Text
    """The reference of the file to work on, or the environment to train in."""
    kind: Text = ""
    """The algorithm, or the type of tree."""
    steps: Text | int = ""
    settings: dict[Text, Any] = {}
    profile: Text | None = None
    name: Text | None = None
    other: Text = ""
    """The reference of the model to compare the source with."""
    rules: str = ""
    """The rules to check, one on each line."""
    ids: dict[Text, Text] = {}
    """The content id that a reference had when it was chosen, which then counts in its place."""


@dataclass(frozen=True)
class JobRequest:
    title: str
    work: job_verbs.Work
    arguments: tuple[Any, ...]
    """The arguments that `work` takes after the scratch profile and the progress callback."""
    profile: Profile
    """The profile that the job writes to."""
    name: str | None = None
    ref: str | None = None
    study: str | None = None
    remark: str = ""
    """A sentence that the job's card shows from the start."""


def form_options() -> dict[Verb, list[Option]]:
    return {verb: options_of(settings) for verb, settings in SETTINGS.items()} | {
        "distill": fitter_options()
    }


def job_request_of(storage: Storage, form: JobForm, held: HeldModels) -> JobRequest:
    settings: Any = (
        FitRequest.parse(form.kind, form.settings)
        if form.verb == "distill"
        else parse_settings(SETTINGS[form.verb], form.settings)
    )
    if form.verb in MEASURING:
        model = held.find(form.source)
        work = _measuring_work(held, form, model, settings)
        return JobRequest(*work, storage.profile(model.profile), ref=model.ref)
    (profile := storage.profile(form.profile)).check_writable()
    return JobRequest(*_creation_work(held, form, settings), profile, form.name)


def _measuring_work(
    held: HeldModels, form: JobForm, model: Entry, settings: Any
) -> tuple[str, job_verbs.Work, tuple[Any, ...]]:
    """Return the title, the function and the arguments of a job that makes no file."""
    if form.verb == "check":
        rules = [line for line in form.rules.splitlines() if line.strip()]
        return f"Check {model.ref}", job_verbs.check, (model, rules)
    if form.verb == "compare":
        other = held.find(form.other)
        return f"Compare {model.ref} with {other.ref}", job_verbs.compare, (model, other, settings)
    if form.verb == "audit":
        return f"Audit {model.ref}", job_verbs.audit, (held.storage, model, settings)
    return f"Score {model.ref}", job_verbs.score, (held.storage, model, settings)


def _creation_work(
    held: HeldModels, form: JobForm, settings: Any
) -> tuple[str, job_verbs.Work, tuple[Any, ...]]:
    """Return the title, the function and the arguments of a job that makes a new file."""
    if form.verb == "train":
        algo = one_of(form.kind, (*ALGORITHMS, TEACHER), "algorithm")
        steps = parse_steps(str(form.steps).strip())
        if algo == TEACHER:
            images = held.find(form.source)
            return f"Train a {algo} on {images.ref}", job_verbs.teach, (images, steps, settings)
        env = resolve_env(form.source)
        start = held.find(settings.start) if settings.start else None
        return (
            f"Train {algo} on {env.id}",
            worker_verbs.make_oracle,
            (start, env, algo, steps, settings),
        )
    source = held.find(form.source)
    if form.verb == "explain":
        return f"Explain {source.ref}", job_verbs.explain, (source, settings)
    if form.verb == "generate":
        arguments = (source, source.card.env, parse_steps(str(form.steps).strip()), settings)
        return f"Record {source.ref}", worker_verbs.make_dataset, arguments

    oracle = oracle_entry(held.storage, source, settings, lambda _, ref: held.find(ref))
    held.add(oracle)
    return (
        f"Distil {source.ref} into {settings.type}",
        job_verbs.distill,
        (source, oracle, settings),
    )
