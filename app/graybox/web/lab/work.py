"""What each kind of job does in its worker. A model that it makes stays in `scratch`."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from graybox.analysis.classifying import Classification
from graybox.pipeline.auditing import audit_entry
from graybox.pipeline.evaluate import evaluate
from graybox.pipeline.importing import Hints, import_path
from graybox.pipeline.saving import save_tree
from graybox.pipeline.study.engines import local_engine
from graybox.pipeline.study.finding import stored_only
from graybox.pipeline.study.run import run_study
from graybox.progress import Progress
from graybox.settings.experiment import Experiment
from graybox.settings.verbs import AuditSettings, EvaluateSettings, ExplainSettings, TrainSettings
from graybox.store.entries import Entry
from graybox.store.profiles import Profile
from graybox.store.storage import Storage

_log = partial(print, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Finding:
    text: str = ""
    made: Entry | None = None
    has_failed: bool = False


Work = Callable[..., Entry | Finding]


def bring_in(scratch: Profile, progress: Progress, path: Path, hints: Hints) -> Finding:
    said: list[str] = []
    progress("Reading", 0, 1)
    entry = import_path(scratch, path, hints, None, said.append)
    return Finding(" ".join(said), entry)


def teach(
    scratch: Profile, progress: Progress, images: Entry, steps: int, settings: TrainSettings
) -> Entry:
    from graybox.pipeline.train_teacher import train_on_images

    return train_on_images(scratch, images, steps, settings, None, progress)


def explain(
    scratch: Profile, progress: Progress, source: Entry, settings: ExplainSettings
) -> Finding:
    from graybox.pipeline.explain.stored import explain_entry

    tree = explain_entry(source, Hints(), settings, progress, scratch.folder)
    assert tree.lineage.search
    verdict = tree.lineage.search.verdict
    text = f"{tree.leaves} leaves agree with {verdict.score:.1f} % of held-out steps."
    if tree.lineage.search.measure == "return":
        text = (
            f"{tree.leaves} leaves score {verdict.score:,.1f} on the hard path, and the oracle "
            f"{verdict.oracle_score:,.1f}, over {verdict.episodes} fresh games."
        )
    return Finding(text, save_tree(scratch, tree, None))


def score(
    _: Profile,
    progress: Progress,
    storage: Storage,
    model: Entry,
    settings: EvaluateSettings,
    images: Entry | None,
) -> Finding:
    result = evaluate(storage, model, settings, {}, progress, images)
    if isinstance(result, Classification):
        return Finding(f"It reads {100 * result.accuracy:.2f} % right, mode {result.mode}.")
    return Finding(
        f"It scores {result.mean:,.1f} over {result.episodes} games, mode {result.mode}."
    )


def audit(
    _: Profile, progress: Progress, storage: Storage, tree: Entry, settings: AuditSettings
) -> Finding:
    found = audit_entry(storage, tree, None, settings, progress)
    return Finding(f"{found.badge}. {' '.join(found.summary)}")


def study(
    scratch: Profile, progress: Progress, storage: Storage, experiment: Experiment, workers: int
) -> Finding:
    engine = partial(local_engine, workers)
    find = stored_only(storage)
    run = run_study(storage, experiment, engine, progress, _log, find, scratch.folder)
    for failure in run.study.failures:
        _log(f"Failed: {failure.step}: {failure.message}")
    text = f"Steps: {run.ran} run, {run.reused} reused, {len(run.study.failures)} failed."
    return Finding(text, has_failed=bool(run.study.failures))


def perform(work: Work, scratch: Path, told: tuple[Any, ...], progress: Progress) -> Finding:
    result = work(Profile("", scratch), progress, *told)
    return result if isinstance(result, Finding) else Finding(made=result)
