"""The labels of a study's models. A label leaves the seed out."""

from typing import Any

from graybox.fitters.fit_request import FitRequest
from graybox.pipeline.study.experiment_file import DatasetCell, TreeCell
from graybox.pipeline.study.plan import DatasetGroup, OracleSource, Task
from graybox.settings.fields import Settings, changed

FROM = "from"
"""The setting by which a tree names its datasets. No experiment file holds it."""


def changed_settings(settings: Settings | FitRequest) -> dict[str, Any]:
    """Return the settings that differ from their defaults, without the seed."""
    values = changed(settings) if isinstance(settings, Settings) else settings.changed()
    return {name: value for name, value in values.items() if name != "seed"}


def spell_settings(settings: dict[str, Any]) -> list[str]:
    """Return a phrase for each setting, such as "depth 3" or "no weigh"."""
    return [_spell_setting(name, value) for name, value in settings.items()]


def _spell_setting(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return ("" if value else "no ") + name
    return f"{name} {'; '.join(value) if isinstance(value, list | tuple) else value}"


def oracle_label(source: OracleSource) -> str:
    cell = source.cell
    if cell.use and source.file:
        return source.file.name
    return ", ".join(
        [cell.algo, f"{cell.steps} steps", *spell_settings(changed_settings(cell.settings))]
    )


def dataset_label(cell: DatasetCell) -> str:
    return cell.use or ", ".join(
        [f"{cell.steps} samples", *spell_settings(changed_settings(cell.settings))]
    )


def tree_label(cell: TreeCell, samples: int, distinguishing: dict[str, str]) -> str:
    return ", ".join(
        [
            cell.request.type,
            *spell_settings(changed_settings(cell.request) | distinguishing),
            f"{samples} samples",
        ]
    )


def distinguishing_settings(datasets: DatasetGroup, task: Task) -> dict[str, str]:
    """Return a setting that names these datasets, if the task has others of the same size.

    It tells their trees apart from those of the other datasets.
    """
    own = dataset_label(datasets.cells[0])
    others = {
        dataset_label(group.cells[0]) for group in task.datasets if group.steps == datasets.steps
    }
    return {FROM: own} if len(others) > 1 else {}
