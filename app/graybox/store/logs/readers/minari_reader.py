"""Reading a dataset that Minari wrote, in any of its three formats.

Minari's own loader is not used, because it builds the environment that a dataset names, and so
would run code of the file's choice.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.dataset

from graybox.envs.gym_ids import find_registration
from graybox.errors import GrayboxError
from graybox.spaces.arrays import Array
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.readers.array_reader import read_arrays
from graybox.store.logs.readers.formats import MINARI_CARD, minari_folder
from graybox.store.logs.table import LogTable, check_size
from graybox.store.safe_files import reading

_KEPT = ("observations", "actions", "rewards", "terminations", "truncations")
_Episode = dict[tuple[str, ...], Array]


def read_minari(path: Path, choices: ColumnChoices) -> LogTable:
    folder = minari_folder(path)
    assert folder
    with reading(path, "Download or record it again."):
        card = json.loads((folder / MINARI_CARD).read_bytes())
        check_size(str(path), rows=card.get("total_steps", 0))
        is_hdf5 = card.get("data_format", "hdf5") == "hdf5"
        try:
            episodes = _in_hdf5(folder) if is_hdf5 else _in_arrow(folder, card["data_format"])
            arrays = _joined(str(path), episodes)
        except OSError as error:
            raise ValueError(error) from error
        has_controls = json.loads(card.get("action_space", "{}")).get("type") == "Box"
        env_id, remarks = _stock_env(json.loads(card.get("env_spec") or "{}"), choices)
    table = read_arrays(arrays, choices, str(path))
    return replace(table, env_id=env_id, has_controls=has_controls, remarks=remarks)


def _joined(name: str, episodes: Iterator[_Episode]) -> dict[str, Any]:
    runs: dict[tuple[str, ...], list[Array]] = {}
    held = 0
    for number, episode in enumerate(episodes):
        steps = len(episode["rewards",])
        for path, array in (episode | {("episode",): np.full(steps, number, np.int32)}).items():
            if array.dtype.kind == "O" and path[0] == "observations" and len(path) == 1:
                raise GrayboxError(
                    f"{name} holds pictures or text, and a log holds named features."
                )
            # An episode has one more observation than it has steps.
            runs.setdefault(path, []).append(array[:steps].reshape(steps, -1))
            check_size(name, held_bytes=(held := held + array.nbytes))
    arrays: dict[str, Any] = {}
    for *parents, key in list(runs):
        home = arrays
        for parent in parents:
            home = home.setdefault(parent, {})
        home[key] = np.concatenate(runs.pop((*parents, key)))
    return arrays


def _in_hdf5(folder: Path) -> Iterator[_Episode]:
    def leaves(group: h5py.Group, key: str, *parents: str) -> Iterator[Any]:
        # A link or a virtual dataset could lead into any file on this machine.
        if not isinstance(group.get(key, getlink=True), h5py.HardLink):
            raise ValueError("it links to another file")
        node, path = group[key], (*parents, key.removeprefix("_index_"))
        if isinstance(node, h5py.Group):
            for inner in node:
                yield from leaves(node, inner, *path)
        elif node.is_virtual or node.external:
            raise ValueError("its data lie in another file")
        else:
            check_size(str(folder), held_bytes=node.nbytes)
            yield path, node[()]

    with h5py.File(folder / "main_data.hdf5", "r", locking=False) as file:
        for title in sorted(file, key=lambda title: int(title.removeprefix("episode_"))):
            if not isinstance(file.get(title, getlink=True), h5py.HardLink):
                raise ValueError("it links to another file")
            yield dict(leaf for key in _KEPT for leaf in leaves(file[title], key))


def _in_arrow(folder: Path, file_format: str) -> Iterator[_Episode]:
    def leaves(cells: pa.Array, *path: str) -> Iterator[tuple[tuple[str, ...], Array]]:
        if pa.types.is_struct(cells.type):
            for field, inner in zip(cells.type, cells.flatten(), strict=True):
                yield from leaves(inner, *path, field.name)
        else:
            flat = cells.flatten() if pa.types.is_nested(cells.type) else cells
            yield path, flat.to_numpy(zero_copy_only=False).reshape(len(cells), -1)

    for number in sorted(int(own.name) for own in folder.iterdir() if own.name.isdecimal()):
        files = pyarrow.dataset.dataset(
            folder / str(number), format=file_format, ignore_prefixes=[".", "_", MINARI_CARD]
        )
        # The last row holds only the observation after the last step.
        table = files.to_table(list(_KEPT), use_threads=False)[:-1]
        yield dict(leaf for key in _KEPT for leaf in leaves(table[key].combine_chunks(), key))


def _stock_env(spec: dict[str, Any], choices: ColumnChoices) -> tuple[str | None, tuple[str, ...]]:
    """Return the dataset's environment if its id alone builds it, as registered here."""
    if not (env_id := spec.get("id")):
        return None, ()
    known = find_registration(env_id)
    changed = {key: value for key, value in spec.get("kwargs", {}).items() if key != "render_mode"}
    is_stock = known and all(known.kwargs.get(key) == value for key, value in changed.items())
    if known and is_stock and not spec.get("additional_wrappers"):
        return known.id, ()
    why = "with arguments or wrappers of its own" if known else "which is not registered here"
    return None, (f"It was played in {env_id}, {why}. Name that with {choices.option('env')}.",)
