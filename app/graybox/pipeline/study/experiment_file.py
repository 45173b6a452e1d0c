"""Reading an experiment file, and expanding its grids into one cell for each combination."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from graybox.errors import GrayboxError, one_of
from graybox.fitters.fit_request import FitRequest, fitter_options
from graybox.fitters.registry import suggested_fitter
from graybox.settings.fields import parse_settings, plain_key
from graybox.settings.step_counts import parse_steps
from graybox.settings.toml_file import read_toml
from graybox.settings.verbs import ALGORITHMS, GenerateSettings, StudySettings, TrainSettings

MAX_MODELS = 5_000

_Table = dict[str, Any]
_TABLES = ("oracles", "datasets", "trees")
_FILTERS = ("task", "samples")
"""The keys whose lists select tasks or datasets. Any other list is an axis of the grid."""


@dataclass(frozen=True)
class GridCell:
    """A grid cell is one combination of the values in a table of the experiment file."""

    table: str
    """Where the table stands in the file, for error messages."""
    tasks: tuple[str, ...]


@dataclass(frozen=True)
class OracleCell(GridCell):
    env: str | None
    env_kwargs: dict[str, Any]
    use: str | None
    algo: str = ""
    steps: int = 0
    settings: TrainSettings = TrainSettings()  # noqa: RUF009


@dataclass(frozen=True)
class DatasetCell(GridCell):
    use: str | None
    steps: int = 0
    keeps_all: bool = True
    settings: GenerateSettings = GenerateSettings()  # noqa: RUF009


@dataclass(frozen=True)
class TreeCell(GridCell):
    request: FitRequest
    samples: tuple[int, ...]


@dataclass(frozen=True)
class Experiment:
    path: Path
    settings: StudySettings
    oracles: list[OracleCell]
    datasets: list[DatasetCell]
    trees: list[TreeCell]

    def warnings(self) -> list[str]:
        """Return warnings about the settings that a tree type ignores, once for each table."""
        found = (f"{cell.table}: {text}" for cell in self.trees for text in cell.request.warnings())
        return list(dict.fromkeys(found))


@contextmanager
def located(location: str) -> Iterator[None]:
    """Put the location in front of the message of any `GrayboxError` that is raised inside."""
    try:
        yield
    except GrayboxError as error:
        raise GrayboxError(f"{location}: {error}") from error


def check_study_size(models: int) -> None:
    if models > MAX_MODELS:
        raise GrayboxError(
            f"That makes {models:,} models, and a study has at most {MAX_MODELS:,}. "
            "Shorten a list, take fewer seeds, or split the study."
        )


def read_experiment(path: Path) -> Experiment:
    content = read_toml(path, "experiment", "It has [[oracles]], [[datasets]] and [[trees]].")
    with located(f"{path.name}, at the top"):
        top = _with_checked_keys(content, [*StudySettings.__struct_fields__, *_TABLES])
        tables = {kind: _as_list(top.pop(kind, [])) for kind in _TABLES}
        settings = parse_settings(StudySettings, top)
    cells: dict[str, list[Any]] = {kind: [] for kind in _TABLES}
    for kind, read in zip(_TABLES, (_oracle, _dataset, _tree), strict=True):
        for number, table in enumerate(tables[kind], start=1):
            location = f"{path.name}, [[{kind}]] number {number}"
            with located(location):
                if not isinstance(table, dict):
                    raise GrayboxError(f"{kind} is a table. Write [[{kind}]] on a line of its own.")
                table = _with_checked_keys(table, [*_keys_of(kind), "task", "seeds"])
                tasks = tuple(str(task) for task in _as_list(table.pop("task", [])))
                cells_so_far = sum(map(len, cells.values()))
                cells[kind] += [
                    read(location, tasks, values) for values in _grid(table, cells_so_far)
                ]
    return Experiment(path, settings, cells["oracles"], cells["datasets"], cells["trees"])


def _keys_of(table: str) -> list[str]:
    return {
        "oracles": ["env", "algo", "steps", "use", "env_kwargs", *TrainSettings.__struct_fields__],
        "datasets": ["steps", "keep", "use", *GenerateSettings.__struct_fields__],
        "trees": ["type", "samples", *(option.field.name for option in fitter_options())],
    }[table]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _with_checked_keys(table: _Table, keys: Sequence[str]) -> _Table:
    """Return the table with its keys normalised. Refuse a key that is unknown or set twice."""
    known: _Table = {}
    for key, value in table.items():
        if (name := plain_key(key)) not in keys:
            [nearest] = get_close_matches(name[:100], keys, n=1, cutoff=0)
            raise GrayboxError(f"Unknown key {key[:100]!r}. The nearest valid key is {nearest}.")
        if name in known:
            raise GrayboxError(f"{key} is set twice. Keep one of the two.")
        known[name] = value
    return known


def _grid(table: _Table, cells_so_far: int) -> Iterator[_Table]:
    """Return every combination of the table's values, unless the study would grow too large."""
    count = _as_text(table.pop("seeds")) if "seeds" in table else None
    if count is not None and (not re.fullmatch(r"[1-9][0-9]{0,17}", count) or "seed" in table):
        raise GrayboxError("seeds is a count, such as 5. Or list them instead: seed = [3, 7].")
    seeds = int(count or 0)
    axes = {key: _axis(key, value) for key, value in table.items()}
    if empty := [key for key, values in axes.items() if not values]:
        raise GrayboxError(f"{empty[0]} is an empty list. Give it a value, or leave it out.")
    check_study_size(cells_so_far + prod(map(len, axes.values())) * (seeds or 1))
    axes |= {"seed": list(range(seeds))} if seeds else {}
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def _axis(key: str, value: Any) -> list[Any]:
    """Where a setting is itself a list, as `features` is, only a list of lists is an axis."""
    takes_list = any(own.field.name == key and own.field.type is tuple for own in fitter_options())
    is_one = takes_list and not any(isinstance(part, list) for part in _as_list(value))
    return [value] if is_one or key in _FILTERS else _as_list(value)


def _pop_required(values: _Table, key: str, example: str) -> str:
    if key not in values:
        raise GrayboxError(f'It needs {key}, such as: {key} = "{example}"')
    return _as_text(values.pop(key))


def _as_text(value: Any) -> str:
    """Return a value as text. A whole float loses its ".0", because TOML reads 1e5 as a float."""
    return f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value)


def _pop_use(values: _Table) -> str:
    """Return the value of `use`, and refuse any setting that is left beside it."""
    use = str(values.pop("use"))
    if values:
        raise GrayboxError(f"What it uses is made already, so leave {next(iter(values))} out.")
    return use


def _oracle(location: str, tasks: tuple[str, ...], values: _Table) -> OracleCell:
    if not isinstance(kwargs := values.pop("env_kwargs", {}), dict):
        raise GrayboxError("env_kwargs is a table, such as: env_kwargs = { g = 9.8 }")
    if "use" in values:
        other = values.pop("env", None)
        return OracleCell(location, tasks, other and str(other), kwargs, _pop_use(values))
    env = _pop_required(values, "env", "CartPole-v1")
    algo = one_of(_pop_required(values, "algo", "PPO"), ALGORITHMS, "algorithm")
    steps = parse_steps(_pop_required(values, "steps", "100k"))
    settings = parse_settings(TrainSettings, values)
    return OracleCell(location, tasks, env, kwargs, None, algo, steps, settings)


def _dataset(location: str, tasks: tuple[str, ...], values: _Table) -> DatasetCell:
    if "use" in values:
        return DatasetCell(location, tasks, _pop_use(values))
    steps = parse_steps(_pop_required(values, "steps", "100k"))
    keep = one_of(str(values.pop("keep", "best")), ("best", "all"), "keep")
    settings = parse_settings(GenerateSettings, values)
    return DatasetCell(location, tasks, None, steps, keep == "all", settings)


def _tree(location: str, tasks: tuple[str, ...], values: _Table) -> TreeCell:
    tree_type = _pop_required(values, "type", suggested_fitter("features").name)
    samples = tuple(parse_steps(_as_text(size)) for size in _as_list(values.pop("samples", [])))
    return TreeCell(location, tasks, FitRequest.parse(tree_type, values), samples)
