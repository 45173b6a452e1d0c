"""This module turns logged play, from a file of any format, into the episodes of a dataset."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import prod

import numpy as np
from msgspec import structs

from graybox.envs.episode_starts import Start
from graybox.envs.logs.spec import LogSpec
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.play.recording import FramePacker, Recording
from graybox.spaces.actions import MAX_ACTIONS, ActionSpace
from graybox.spaces.arrays import Array
from graybox.spaces.continuous_actions import ContinuousActions
from graybox.spaces.discrete_actions import DiscreteActions
from graybox.spaces.observations import MAX_FEATURES, Feature, FeatureSpace
from graybox.store.logs.column_matching import ObservationColumns, order_by_name

_ROWS_AT_ONCE = 1_000
"""One-hot codes make rows much longer, so a long log is not coded all at once."""


@dataclass(frozen=True)
class Log:
    observations: Array
    """The observations, as (steps, features)."""
    actions: Array
    """The actions, as (steps, columns) numbers or as (steps,) words."""
    rewards: Array | None = None
    begins: Array | None = None
    """The flags that say which rows begin an episode, as (steps,)."""
    feature_names: tuple[str, ...] | None = None
    control_names: tuple[str, ...] | None = None
    left_out: tuple[str, ...] = ()
    """The titles of the columns that were ignored because they hold no number, such as remarks."""


def as_dataset(
    log: Log, env: EnvSpec | None, tell: Callable[[str], None]
) -> tuple[EnvSpec, Iterator[Recording]]:
    """Return the log's environment and its episodes, and `tell` what is assumed about them.

    If `env` is None, the spaces are inferred from the log.
    """
    count = log.observations.shape[1]
    if env is None and not 0 < count <= MAX_FEATURES:
        raise GrayboxError(
            f"The log has {count:,} features. Give it from 1 to "
            f"{MAX_FEATURES:,} columns of numbers beside the action."
        )
    titles = log.feature_names if env else None
    env = env or _infer_env(log)
    columns, actions = ObservationColumns(env, count, titles), _parse_actions(log, env)
    if columns.assumption:
        tell(f"Warning: {columns.assumption}")
    if any(env.action_space.starts) and log.actions.ndim > 1:
        tell(f"An action is read as {env.id} takes it: {env.action_space.describe_answer()}.")
    if env.masked:
        tell("A log holds no masks, so a tree learns from it as if all actions had been legal.")
    return env, _recordings(log, columns, actions, env)


def normalised_name(name: str) -> str:
    """Return a name in lower case and with underscores, so that its spellings compare equal."""
    return "_".join(name.casefold().replace("-", " ").split())


def _action_columns(log: Log) -> int:
    return 1 if log.actions.ndim == 1 else int(log.actions.shape[1])


def _infer_env(log: Log) -> EnvSpec:
    observations = FeatureSpace.numbered(log.observations.shape[1])
    if log.feature_names:
        observations = FeatureSpace(tuple(map(Feature.parse, log.feature_names)))
    actions = _infer_action_space(log)
    if actions.size > MAX_ACTIONS:
        raise GrayboxError(
            f"The log has {actions.size:,} different actions, over the limit of {MAX_ACTIONS}. "
            "Check that the column called action is the right one."
        )
    return LogSpec(observation_space=observations, action_space=actions)


def _infer_action_space(log: Log) -> ActionSpace:
    actions = log.actions
    if actions.ndim == 1:
        spellings = {
            normalised_name(word): word for word in sorted(set(actions.tolist()), reverse=True)
        }
        return DiscreteActions(tuple(spellings[key] for key in sorted(spellings)))
    is_whole = _action_columns(log) == 1 and (actions == actions.round()).all()
    if is_whole and 0 <= actions.min() <= actions.max() < MAX_ACTIONS:
        return DiscreteActions.numbered(int(actions.max()) + 1)
    controls = ContinuousActions.numbered(actions.min(axis=0), actions.max(axis=0))
    return structs.replace(controls, names=log.control_names or controls.names)


def _parse_actions(log: Log, env: EnvSpec) -> Array:
    space, numbers = env.action_space, log.actions
    if _action_columns(log) != prod(space.shape):
        raise GrayboxError(
            f"{env.id} has {space.describe()}, but the log has {_action_columns(log)} action "
            "columns. Pass the right --env, or none."
        )
    if numbers.ndim == 1:
        by_name = {normalised_name(name): number for name, number in space.named_actions().items()}
        numbers = np.array(
            [by_name.get(normalised_name(word), np.nan) for word in numbers.tolist()]
        )
    else:
        numbers = space.from_env(numbers[:, _action_order(log, env)])
    numbers = numbers.reshape(len(numbers), *space.shape)
    if (actions := space.parse(numbers)) is None:
        row = next(row for row in range(len(numbers)) if space.parse(numbers[[row]]) is None)
        words = ", ".join(space.named_actions())
        raise GrayboxError(
            f"The log has the action {log.actions[row].squeeze().tolist()}, but {env.id} takes "
            f"{space.describe_answer()}{f': {words}' * bool(words)}. "
            "Pass the right --env, or none."
        )
    return actions


def _action_order(log: Log, env: EnvSpec) -> list[int]:
    """Return the column of each choice or control, by the name or the number in its title."""
    places = range(_action_columns(log))
    if not (env.id and log.control_names):
        return list(places)
    titles = [re.sub(r"(?i)^actions?", "", title) for title in log.control_names]
    names = dict.fromkeys(name.partition(" = ")[0] for name in env.action_space.names)
    spellings = [list(names), *([str(first + place) for place in places] for first in (0, 1))]
    fitting = [each for each in spellings if len(each) == len(titles)]
    return order_by_name(titles, fitting) or list(places)


def _recordings(
    log: Log, columns: ObservationColumns, actions: Array, env: EnvSpec
) -> Iterator[Recording]:
    episode_starts = np.flatnonzero([] if log.begins is None else log.begins[1:]) + 1
    for rows in np.split(np.arange(len(actions)), episode_starts):
        frames = FramePacker()
        for some in np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE)):
            for frame in columns.frames(log.observations[some]).astype(env.observation_space.dtype):
                frames.add(frame)
        rewards = np.zeros(len(rows)) if log.rewards is None else log.rewards[rows]
        yield Recording(
            start=Start(0),
            frame_shape=env.observation_space.shape,
            frame_dtype=env.observation_space.dtype,
            packed_frames=frames.finish(),
            actions=actions[rows].astype(env.action_space.dtype),
            rewards=rewards.astype(np.float32),
            scores=env.action_space.scores_of(actions[rows]).astype(np.float32),
            score=float(rewards.sum()),
            finished=log.rewards is not None and log.begins is not None,
        )
