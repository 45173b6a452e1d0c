"""This module reads logged play from NumPy's NPZ files."""

from pathlib import Path

import numpy as np

from graybox.errors import GrayboxError
from graybox.spaces.arrays import Array
from graybox.store.logs import column_roles
from graybox.store.logs.log_to_dataset import Log, normalised_name
from graybox.store.safe_files import reading

_OBSERVATION = ("observations", "observation", "obs", "states", "state")


def read_npz(path: Path) -> Log:
    remedy = "Save plain arrays of numbers again with numpy.savez; pickled objects are not read."
    with reading(path, remedy), path.open("rb") as file:
        archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
        keys = {normalised_name(key): key for key in archive.files}
        observation_key, action_key = (
            next((n for n in names if n in keys), None)
            for names in (_OBSERVATION, column_roles.ACTION)
        )
        if observation_key is None or action_key is None:
            raise GrayboxError(
                f"{path} holds {', '.join(archive.files) or 'nothing'}. "
                "It needs arrays called observations and actions, with a row for each step."
            )
        per_step = (
            observation_key,
            action_key,
            *column_roles.REWARD,
            *column_roles.EPISODE,
            *column_roles.START,
            *column_roles.END,
        )
        arrays = {
            key: np.atleast_1d(archive[keys[key]]).astype(float) for key in per_step if key in keys
        }
        names = tuple(map(str, archive[keys["feature_names"]])) if "feature_names" in keys else None
    steps = len(arrays[action_key])
    for key, array in arrays.items():
        _check_array(path, key, array, steps, single=key not in (observation_key, action_key))
    observations, actions = (
        arrays.pop(key).reshape(steps, -1) for key in (observation_key, action_key)
    )
    if names is not None and len(names) != observations.shape[1]:
        raise GrayboxError(f"{path} needs {observations.shape[1]} feature_names, one for each.")
    columns = {key: array.ravel() for key, array in arrays.items()}
    rewards = next((columns[key] for key in column_roles.REWARD if key in columns), None)
    return Log(observations, actions, rewards, column_roles.episode_begins(columns), names)


def _check_array(path: Path, key: str, array: Array, steps: int, *, single: bool) -> None:
    if not array.size or len(array) != steps or (single and array.size != steps):
        raise GrayboxError(
            f"In {path}, {key} has shape {array.shape} beside {steps} actions. "
            "Give each array one row for each step, and at least one step."
        )
    if not (finite := np.isfinite(array.reshape(steps, -1)).all(axis=1)).all():
        raise GrayboxError(
            f"In {path}, {key}[{finite.argmin()}] is NaN or infinite. "
            "Remove that step from every array, or fill the number in."
        )
