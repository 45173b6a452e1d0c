"""Sorting what was dropped at once into the things to import, and the files that go with them."""

from dataclasses import dataclass, field
from pathlib import Path
from zipfile import is_zipfile

from graybox.errors import GrayboxError
from graybox.pipeline.importing.any_file import check_importable
from graybox.pipeline.importing.file_checks import ONNX_SUFFIX, WEIGHTS_SUFFIX, agent_at, onnx_at
from graybox.store.card_reading import SUFFIXES
from graybox.store.idx_images import holds_idx
from graybox.store.logs.readers.formats import is_log

_STATISTICS, _AGENT = ".pkl", SUFFIXES["oracle"]
_GOES_WITH = {_STATISTICS: _AGENT, ".yml": _AGENT, WEIGHTS_SUFFIX: ONNX_SUFFIX}
"""A file with the first suffix is read in the import of one with the second."""


@dataclass
class UploadParts:
    sources: list[Path] = field(default_factory=list)
    """Each of these is imported by itself."""
    refusals: dict[Path, str] = field(default_factory=dict)
    """The files that cannot be imported, with the reasons."""
    statistics: dict[Path, Path] = field(default_factory=dict)
    """If one agent came with one file of statistics, that is its own, whatever it is called."""


def parts_of(upload: Path) -> UploadParts:
    """Sort the files and folders in `upload`. If none can be imported, say why."""
    dropped, parts = sorted(upload.iterdir()), UploadParts()
    if is_log(upload):  # These are the files of a Minari dataset, without their folder.
        return UploadParts([upload])
    own = [path for path in dropped if not _is_companion(path, dropped)]
    if len(images := [path for path in own if not is_zipfile(path) and holds_idx(path)]) > 1:
        parts.sources.append(upload)
        own = [path for path in own if path not in images]
    for path in own:
        try:
            _check(path)
            parts.sources.append(path)
        except GrayboxError as error:
            parts.refusals[path] = str(error)
    if not parts.sources:
        raise GrayboxError(" ".join(list(parts.refusals.values())[:3]))
    companions = [path for path in dropped if _is_companion(path, dropped)]
    agents = [path for path in parts.sources if path.suffix == _AGENT]
    if len(agents) == 1 and [path.suffix for path in companions] == [_STATISTICS]:
        parts.statistics[agents[0]] = companions[0]
    return parts


def passed_over(source: Path) -> list[Path]:
    """List the other models and logs in an agent's folder, which its import leaves alone."""
    if not source.is_dir() or is_log(source) or holds_idx(source):
        return []
    taken, models = onnx_at(source) or agent_at(source), (*SUFFIXES.values(), ONNX_SUFFIX)
    files = (path for path in sorted(source.rglob("*")) if path.is_file() and path != taken)
    return [path for path in files if path.suffix in models or is_log(path)]


def _is_companion(path: Path, dropped: list[Path]) -> bool:
    # The RL Zoo keeps an agent's settings and statistics in a folder of the agent's name.
    if path.is_dir():
        return path.with_name(path.name + _AGENT) in dropped and not any(path.rglob(f"*{_AGENT}"))
    return any(other.suffix == _GOES_WITH.get(path.suffix) for other in dropped)


def _check(path: Path) -> None:
    if path.suffix.lower() == ".toml":
        raise GrayboxError(f"{path} is an experiment, which runs by itself. Drop it alone.")
    if path.suffix in _GOES_WITH and path.is_file():
        raise GrayboxError(
            f"{path} is no agent. Drop it together with the {_GOES_WITH[path.suffix]} file that "
            "it belongs to."
        )
    check_importable(path)
