"""What a study calls its models. A label leaves the seed out."""

from typing import Any

from graybox.fitters.fit_request import FitRequest
from graybox.pipeline.study.experiment_file import DatasetCell, TreeCell
from graybox.pipeline.study.plan import DatasetGroup, OracleSource, Task
from graybox.settings.fields import Settings, changed


def varied(settings: Settings | FitRequest) -> dict[str, Any]:
    values = changed(settings) if isinstance(settings, Settings) else settings.changed()
    return {name: value for name, value in values.items() if name != "seed"}


def spelt(settings: dict[str, Any]) -> list[str]:
    return [
        ("" if value else "no ") + name if isinstance(value, bool) else f"{name} {value}"
        for name, value in settings.items()
    ]


def oracle_label(source: OracleSource) -> str:
    cell = source.cell
    if cell.use and source.file:
        return source.file.name
    return ", ".join([cell.algo, f"{cell.steps} steps", *spelt(varied(cell.settings))])


def dataset_label(cell: DatasetCell) -> str:
    return cell.use or ", ".join([f"{cell.steps} samples", *spelt(varied(cell.settings))])


def tree_label(cell: TreeCell, samples: int, apart: dict[str, str]) -> str:
    return ", ".join(
        [cell.request.type, *spelt(varied(cell.request) | apart), f"{samples} samples"]
    )


def apart_from_others(datasets: DatasetGroup, task: Task) -> dict[str, str]:
    """What tells their trees from those of the task's other datasets of that size."""
    own = dataset_label(datasets.cells[0])
    others = {
        dataset_label(some.cells[0]) for some in task.datasets if some.steps == datasets.steps
    }
    return {"from": own} if len(others) > 1 else {}
