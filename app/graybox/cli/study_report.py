"""A study's plan and its results, as tables for the terminal or as JSON."""

from typing import Any

from rich.table import Table

from graybox.pipeline.report.best_models import finalists, kept, recipe, why_no_share
from graybox.pipeline.study.run_study import StudyRun
from graybox.pipeline.study.scheduler import PlanLine
from graybox.store.study_results import TreeResult
from graybox.terminal import console
from graybox.trees.audit_result import score_places, spell_score


def _table(text_columns: list[str], number_columns: list[str]) -> Table:
    table = Table(*text_columns, box=None, pad_edge=False)
    for title in number_columns:
        table.add_column(title, justify="right")
    return table


def print_plan(lines: list[PlanLine]) -> None:
    table = _table(["Task", "Kind", "Setting"], ["Models", "Done"])
    for line in lines:
        table.add_row(line.task, line.kind, line.label, str(line.models), str(line.done))
    console().print(table)
    models, done = sum(line.models for line in lines), sum(line.done for line in lines)
    console().print(f"{models:,} models: {done:,} are done, and {models - done:,} are to do.")


def print_run(run: StudyRun) -> None:
    study = run.study
    table = _table(["Task", "Role", "Model", "Mode"], ["Nodes", "Numbers", "Score", "Kept"])
    for task in study.tasks:
        shown = finalists(task, study.max_nodes)
        scores = [finalist.scores.mean for finalist in shown]
        for finalist in shown:
            model, score = finalist.model, finalist.scores.mean
            tree = model if isinstance(model, TreeResult) else None
            share = kept(task, score) if tree else None
            table.add_row(
                task.name,
                finalist.role,
                recipe(model) if model else "",
                *((tree.mode, str(tree.complexity.nodes)) if tree else ("", "")),
                f"{tree.complexity.numbers:,}" if tree and tree.complexity.numbers else "",
                spell_score(score, score_places(*scores)),
                "" if share is None else f"{share:.0f} %",
            )
    console().print(table)
    for task in study.tasks:
        if cause := why_no_share(task):
            console().print(f"{task.name}: {cause}")
    console().print(
        f"Scores are of {study.episodes} fresh games, or of the test images. "
        f"Steps: {run.ran:,} run, {run.reused:,} reused, {len(study.failures):,} failed."
    )


def run_as_json(run: StudyRun) -> dict[str, Any]:
    study = run.study
    tasks = [
        {
            "name": task.name,
            **({"why_no_share": cause} if (cause := why_no_share(task)) else {}),
            **{
                role: model and {"ref": model.ref, "mean": model.scores.mean}
                for role, model in (
                    ("oracle", task.best_oracle),
                    ("best", task.best_tree()),
                    ("best_small", task.best_tree(study.max_nodes)),
                )
            },
        }
        for task in study.tasks
    ]
    counts = {"ran": run.ran, "reused": run.reused, "failures": study.failures}
    return {"study": study.name, **counts, "tasks": tasks}
