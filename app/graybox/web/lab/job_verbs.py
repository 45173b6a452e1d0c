"""These functions do the Lab's jobs in a worker. A model that a job makes stays in `scratch`."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from graybox.analysis.classification import Classification
from graybox.fitters.fit_request import FitRequest
from graybox.pipeline.audit import audit_entry
from graybox.pipeline.check import check_tree, checkable
from graybox.pipeline.evaluate import evaluate
from graybox.pipeline.importing.any_file import import_path
from graybox.pipeline.importing.options import ImportOptions
from graybox.pipeline.save_tree import faithful_name, save_tree
from graybox.pipeline.study.experiment_file import Experiment
from graybox.pipeline.study.input_files import stored_file_finder
from graybox.pipeline.study.local_executor import local_executor
from graybox.pipeline.study.run_study import run_study
from graybox.pipeline.worker_verbs import make_tree
from graybox.progress import Progress
from graybox.prose import counted, some
from graybox.settings.comparing import CompareSettings
from graybox.settings.verbs import AuditSettings, EvaluateSettings, ExplainSettings, TrainSettings
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.profiles import Profile
from graybox.store.storage import Storage
from graybox.trees.agreement_words import held_out_sentence
from graybox.trees.audit_result import score_places
from graybox.trees.proof.proof_words import caveats, describe_proof

_log = partial(print, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class JobResult:
    text: str = ""
    made: Entry | None = None
    has_failed: bool = False
    faithful: Entry | None = None
    """The most faithful short tree, which `explain` may have made beside its result."""
    report: str = ""
    """Lines that are shown as they stand, such as a table or a tree."""
    rule: str | None = None
    """The rule with which the viewer is to open."""
    fault: str = ""
    """A few words, if the job ran well and found something wrong."""


Work = Callable[..., Entry | JobResult]


def import_upload(
    scratch: Profile, progress: Progress, path: Path, options: ImportOptions
) -> JobResult:
    messages: list[str] = []
    progress("Reading", 0, 1)
    entry = import_path(scratch, path, options, None, messages.append)
    # A card has room for sentences. The table of a log's columns goes into the job's log.
    for table in (message for message in messages if "\n" in message):
        _log(table)
    return JobResult(" ".join(message for message in messages if "\n" not in message), entry)


def teach(
    scratch: Profile, progress: Progress, images: Entry, steps: int, settings: TrainSettings
) -> Entry:
    from graybox.pipeline.train_teacher import train_on_images

    return train_on_images(scratch, images, steps, settings, None, progress)


def distill(
    scratch: Profile, progress: Progress, dataset: Entry, oracle: Entry | None, request: FitRequest
) -> JobResult:
    tree = make_tree(scratch, progress, dataset, oracle, request.type, request.typed)
    return JobResult(" ".join(f"Warning: {warning}" for warning in request.warnings()), tree)


def explain(
    scratch: Profile, progress: Progress, source: Entry, settings: ExplainSettings
) -> JobResult:
    from graybox.pipeline.explain.explain_entry import explain_entry
    from graybox.trees.complexity import numbers_of, spell_size

    tree = explain_entry(source, ImportOptions(), settings, progress, scratch.folder)
    assert tree.lineage.search
    verdict = tree.lineage.search.verdict
    size = spell_size(tree.leaves, numbers_of(tree))
    if held_out := tree.lineage.search.held_out:
        each = [f"{own.action} {own.agreement:.0f} %" for own in held_out.by_action]
        text = (
            f"The tree has {size}. {held_out_sentence(tree.lineage.search, tree.env.action_space)}"
        )
        text += f" By action, it matches {some(each)}." * (len(each) > 1)
    else:
        places = score_places(verdict.score, verdict.oracle_score)
        own, oracle = (f"{score:,.{places}f}" for score in (verdict.score, verdict.oracle_score))
        text = (
            f"The tree ({size}) scores {own} on the hard path, and the oracle "
            f"{oracle}, over {verdict.episodes:,} fresh games."
        )
        text += f" {tree.lineage.search.why_no_share or ''}".rstrip()
    made, faithful = save_tree(scratch, tree, None), None
    if tree.faithful:
        faithful = scratch.find(faithful_name(made.name))
        text += ' The most faithful short tree is saved too, with "-faithful" after the name.'
    return JobResult(text, made, faithful=faithful)


def score(
    _: Profile,
    progress: Progress,
    storage: Storage,
    model: Entry,
    settings: EvaluateSettings,
) -> JobResult:
    result = evaluate(
        storage, model, settings, {}, progress, Storage.resolve_stored, with_oracle=False
    )
    if isinstance(result, Classification):
        return JobResult(f"It reads {100 * result.accuracy:.2f} % right, mode {result.mode}.")
    mean = f"{result.mean:,.{score_places(result.mean)}f}"
    rows = {name: key.rows[0] for name, key in (result.info or {}).items() if key.role}
    return JobResult(
        f"It scores {mean} over {result.episodes:,} games, mode {result.mode}."
        + "".join(f" {name}: {row.how} {row.model}." for name, row in rows.items())
    )


def audit(
    _: Profile, progress: Progress, storage: Storage, tree: Entry, settings: AuditSettings
) -> JobResult:
    found = audit_entry(storage, tree, None, settings, progress)
    return JobResult(f"{found.badge}. {' '.join(found.summary)}")


def check(_: Profile, progress: Progress, stored: Entry, rules: list[str]) -> JobResult:
    progress("Proving", 0, 1)
    tree = checkable(load_model(stored))
    proofs = check_tree(tree, rules)
    broken = [proof.rule for proof in proofs if not proof.holds]
    return JobResult(
        " ".join(caveats(tree, proofs)),
        report="\n".join("\n  ".join(describe_proof(tree, proof)) for proof in proofs),
        rule=broken[0] if broken else None,
        fault=f"{counted(len(broken), 'rule', 'rules')} broken" * bool(broken),
    )


def compare(
    _: Profile, progress: Progress, a: Entry, b: Entry, settings: CompareSettings
) -> JobResult:
    from graybox.pipeline.compare import compare
    from graybox.pipeline.comparing.report import describe_comparison

    found = compare([load_model(a), load_model(b)], [a.ref, b.ref], settings, progress)
    return JobResult(report=describe_comparison(found))


def study(
    scratch: Profile, progress: Progress, storage: Storage, experiment: Experiment, workers: int
) -> JobResult:
    executor = partial(local_executor, workers)
    find = stored_file_finder(storage)
    run = run_study(storage, experiment, executor, progress, _log, find, scratch.folder)
    for failure in run.study.failures:
        _log(f"Failed: {failure.step}: {failure.message}")
    text = f"Steps: {run.ran} run, {run.reused} reused, {len(run.study.failures)} failed."
    return JobResult(text, has_failed=bool(run.study.failures))


def run_job(work: Work, scratch: Path, arguments: tuple[Any, ...], progress: Progress) -> JobResult:
    result = work(Profile("", scratch), progress, *arguments)
    return result if isinstance(result, JobResult) else JobResult(made=result)
