"""Logged play, whichever file it came from, and how it becomes a dataset."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from graybox.envs.episode_starts import Start
from graybox.envs.resolving import describe_spaces, parse_feature
from graybox.envs.spec import MAX_ACTIONS, MAX_FEATURES, Array, EnvSpec, Feature, PlayRules
from graybox.errors import GrayboxError
from graybox.play.policy import decisions_from
from graybox.play.recording import FramePacker, Recording


@dataclass(frozen=True)
class Log:
    observations: Array
    """(steps, features)"""
    actions: Array
    """(steps, columns) of numbers, or (steps,) of words."""
    rewards: Array | None = None
    begins: Array | None = None
    """(steps,): whether a row is the first of an episode."""
    feature_names: tuple[str, ...] | None = None
    control_names: tuple[str, ...] | None = None
    left_out: tuple[str, ...] = ()
    """Columns without a number, such as remarks."""


def as_dataset(log: Log, env: EnvSpec | None) -> tuple[EnvSpec, Iterator[Recording]]:
    """Without an environment, the spaces are what the log shows."""
    if not 0 < log.observations.shape[1] <= MAX_FEATURES:
        raise GrayboxError(
            f"The log has {log.observations.shape[1]:,} features. Give it from 1 to "
            f"{MAX_FEATURES:,} columns of numbers beside the action."
        )
    observations = log.observations
    if env is None:
        env = _spaces_in(log)
    elif (observations.shape[1], _width(log)) != (len(env.features), len(env.bounds) or 1):
        named = f" ({', '.join(log.feature_names)})" if log.feature_names else ""
        raise GrayboxError(
            f"{env.id} has {describe_spaces(env)}, but the log has {observations.shape[1]} "
            f"features{named} and {_width(log)} action columns. Pass the right --env, or none."
        )
    elif log.feature_names:
        # Columns that bear the environment's own names may stand in any order.
        logged = [plain(parse_feature(name).name) for name in log.feature_names]
        if set(logged) == set(wanted := [plain(feature.name) for feature in env.features]):
            observations = observations[:, [logged.index(name) for name in wanted]]
    return env, _recordings(log, observations, _actions_in(log, env), env)


def plain(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def _width(log: Log) -> int:
    return 1 if log.actions.ndim == 1 else int(log.actions.shape[1])


def _spaces_in(log: Log) -> EnvSpec:
    actions, count = log.actions, log.observations.shape[1]
    features = tuple(map(parse_feature, log.feature_names or ())) or tuple(
        Feature(f"x{i}") for i in range(count)
    )
    env = EnvSpec(None, PlayRules(), (), features=features)
    if actions.ndim == 1:
        spellings = {plain(word): word for word in sorted(set(actions.tolist()), reverse=True)}
        names = tuple(spellings[key] for key in sorted(spellings))
    elif (
        _width(log) == 1
        and (actions == actions.round()).all()
        and 0 <= actions.min() <= actions.max() < MAX_ACTIONS
    ):
        names = tuple(f"Action {number}" for number in range(int(actions.max()) + 1))
    else:
        names = log.control_names or tuple(f"control {i}" for i in range(_width(log)))
        bounds = zip(actions.min(axis=0).tolist(), actions.max(axis=0).tolist(), strict=True)
        env = replace(env, bounds=tuple(bounds))
    if len(names) > MAX_ACTIONS:
        raise GrayboxError(
            f"The log has {len(names):,} different actions, over the limit of {MAX_ACTIONS}. "
            "Check that the column called action is the right one."
        )
    return replace(env, actions=names)


def _actions_in(log: Log, env: EnvSpec) -> Array:
    if log.actions.ndim == 1:
        numbers = (
            {} if env.is_continuous else {plain(name): i for i, name in enumerate(env.actions)}
        )
        taken = np.array([numbers.get(plain(word), -1) for word in log.actions.tolist()])
    elif env.is_continuous:
        return log.actions
    else:
        taken = log.actions[:, 0]
    if not (fits := np.isin(taken, range(len(env.actions)))).all():
        raise GrayboxError(
            f"The log has the action {log.actions.ravel()[fits.argmin()]}, but {env.id} has "
            f"{', '.join(env.actions)}, counted from 0. Pass the right --env, or none."
        )
    return taken.astype(np.uint8)


def _recordings(log: Log, observations: Array, actions: Array, env: EnvSpec) -> Iterator[Recording]:
    firsts = np.flatnonzero([] if log.begins is None else log.begins[1:]) + 1
    for rows in np.split(np.arange(len(actions)), firsts):
        frames = FramePacker()
        for frame in observations[rows].astype("<f8"):
            frames.add(frame)
        rewards = np.zeros(len(rows)) if log.rewards is None else log.rewards[rows]
        yield Recording(
            start=Start(0),
            frame_shape=observations.shape[1:],
            packed_frames=frames.finish(),
            actions=actions[rows].astype(np.float32) if env.is_continuous else actions[rows],
            rewards=rewards.astype(np.float32),
            scores=decisions_from(actions[rows], env).scores.astype(np.float32),
            score=float(rewards.sum()),
            finished=log.rewards is not None and log.begins is not None,
        )
