"""These functions do the Lab's jobs in a worker. A model that a job makes stays in `scratch`."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from graybox.analysis.classification import Classification
from graybox.errors import GrayboxError
from graybox.fitters.fit_request import FitRequest
from graybox.pipeline.audit import audit_entry
from graybox.pipeline.check import check_tree, checkable
from graybox.pipeline.evaluate import evaluate
from graybox.pipeline.importing.any_file import import_path
from graybox.pipeline.importing.options import ImportOptions
from graybox.pipeline.save_tree import faithful_name, save_tree
from graybox.pipeline.study.experiment_file import Experiment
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
from graybox.web.lab.upload_parts import UploadParts, passed_over

_WARNING = "Warning: "
_log = partial(print, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class JobResult:
    text: str = ""
    made: tuple[Entry, ...] = ()
    has_failed: bool = False
    faithful: Entry | None = None
    """The most faithful short tree, which `explain` may have made beside its result."""
    report: str = ""
    """Lines that are shown as they stand, such as a table or a tree."""
    rule: str | None = None
    """The rule with which the viewer is to open."""
    fault: str = ""
    """A few words, if the job ran well and found something wrong."""

    @staticmethod
    def of(sentences: Sequence[str], *made: Entry) -> "JobResult":
        """A warning gets a line to itself, and keeps the job from passing for a success."""
        warnings = [sentence for sentence in sentences if sentence.startswith(_WARNING)]
        text = " ".join(sentence for sentence in sentences if sentence not in warnings)
        lines = "\n".join(filter(None, [text, *warnings]))
        return JobResult(lines, made, fault="warning" * bool(warnings))


Work = Callable[..., Entry | JobResult]


def import_upload(
    scratch: Profile, progress: Progress, parts: UploadParts, options: ImportOptions
) -> JobResult:
    """Import each part. One that fails costs the others nothing, and is named."""
    results, refusals = dict[Path, JobResult](), dict(parts.refusals)
    for done, source in enumerate(parts.sources):
        progress("Reading", done, len(parts.sources))
        own = replace(options, statistics=options.statistics or parts.statistics.get(source))
        try:
            results[source] = _import_one(scratch, source, own)
        except GrayboxError as error:
            refusals[source] = str(error)
    if len(results) + len(refusals) == 1:
        if refusals:
            raise GrayboxError(*refusals.values())
        return results[parts.sources[0]]
    lines = [
        f"{_WARNING * line.startswith(_WARNING)}{source.name}: {line.removeprefix(_WARNING)}"
        for source, result in results.items()
        for line in result.text.splitlines()
    ]
    lines += [f"{_WARNING}{path.name} was not imported. {why}" for path, why in refusals.items()]
    made = tuple(dict.fromkeys(entry for result in results.values() for entry in result.made))
    fault = max((result.fault for result in results.values()), default="")
    if results and refusals:
        fault = f"{len(results)} of {len(results) + len(refusals)} imported"
    return JobResult("\n".join(lines), made, has_failed=not results, fault=fault)


def _import_one(scratch: Profile, source: Path, options: ImportOptions) -> JobResult:
    messages: list[str] = []
    entry = import_path(scratch, source, options, None, messages.append)
    # A card has room for sentences. The table of a log's columns goes into the job's log.
    for table in (message for message in messages if "\n" in message):
        _log(table)
    sentences = [message for message in messages if "\n" not in message]
    if others := [path.name for path in passed_over(source)]:
        sentences.append(
            f"Only the agent is taken from the folder, and not {some(others, 5)}. "
            "Drop such a file by itself to import it."
        )
    return JobResult.of(sentences, entry)


def teach(
    scratch: Profile, progress: Progress, images: Entry, steps: int, settings: TrainSettings
) -> Entry:
    from graybox.pipeline.train_teacher import train_on_images

    return train_on_images(scratch, images, steps, settings, None, progress)


def hand_over(_: Profile, progress: Progress, trained: Entry) -> Entry:
    """Return the oracle that an interrupted job had finished."""
    return trained


def distill(
    scratch: Profile, progress: Progress, dataset: Entry, oracle: Entry | None, request: FitRequest
) -> JobResult:
    tree = make_tree(scratch, progress, dataset, oracle, request.type, request.typed)
    return JobResult.of([_WARNING + warning for warning in request.warnings()], tree)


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
    made, faithful = save_tree(scratch, tree, None), None
    if tree.faithful:
        faithful = scratch.find(faithful_name(made.name))
        text += ' The most faithful short tree is saved too, with "-faithful" after the name.'
    doubt = tree.lineage.search.why_no_share
    warnings = [_WARNING + doubt] if doubt and not held_out else []
    return replace(JobResult.of([text, *warnings], made), faithful=faithful)


def score(
    _: Profile,
    progress: Progress,
    storage: Storage,
    model: Entry,
    settings: EvaluateSettings,
) -> JobResult:
    told: list[str] = []
    find = Storage.resolve_stored
    result = evaluate(
        storage, model, settings, {}, progress, find, with_oracle=False, tell=told.append
    )
    if isinstance(result, Classification):
        text = f"It reads {100 * result.accuracy:.2f} % right, mode {result.mode}."
    else:
        mean = f"{result.mean:,.{score_places(result.mean)}f}"
        rows = {name: key.rows[0] for name, key in (result.info or {}).items() if key.role}
        text = f"It scores {mean} over {result.episodes:,} games, mode {result.mode}."
        text += "".join(f" {name}: {row.how} {row.model}." for name, row in rows.items())
    return JobResult.of([text, *told])


def audit(
    _: Profile, progress: Progress, storage: Storage, tree: Entry, settings: AuditSettings
) -> JobResult:
    told: list[str] = []
    found = audit_entry(storage, tree, None, settings, progress, tell=told.append)
    return JobResult.of([f"{found.badge}.", *found.summary, *told])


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
    scratch: Profile,
    progress: Progress,
    storage: Storage,
    experiment: Experiment,
    used: dict[str, Entry],
    workers: int,
) -> JobResult:
    def find(name: str, _: ImportOptions) -> Entry:
        return used[name].again()

    executor = partial(local_executor, workers)
    run = run_study(storage, experiment, executor, progress, _log, find, scratch.folder)
    for failure in run.study.failures:
        _log(f"Failed: {failure.step}: {failure.message}")
    text = f"Steps: {run.ran} run, {run.reused} reused, {len(run.study.failures)} failed."
    return JobResult(text, has_failed=bool(run.study.failures))


def run_job(work: Work, scratch: Path, arguments: tuple[Any, ...], progress: Progress) -> JobResult:
    result = work(Profile("", scratch), progress, *arguments)
    return result if isinstance(result, JobResult) else JobResult(made=(result,))
