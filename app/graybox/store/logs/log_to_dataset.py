"""Turning a table whose columns have their roles into the episodes of a dataset."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import numpy as np

from graybox.envs.episode_starts import Start
from graybox.envs.logs.spec import LogSpec
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.play.read_ahead import read_ahead
from graybox.play.recording import FramePacker, Recording
from graybox.prose import some
from graybox.spaces.arrays import Array
from graybox.spaces.observations import MAX_FEATURES, Feature, FeatureSpace
from graybox.spaces.quantities import Quantity
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.column_matching import ObservationColumns, fitted_to
from graybox.store.logs.column_roles import Roles, mirrors_the_action
from graybox.store.logs.logged_actions import in_order_of, inferred_space, parsed_actions
from graybox.store.logs.missing_cells import complete_rows
from graybox.store.logs.plausibility import doubts_about
from graybox.store.logs.table import SMALLER, Column

MAX_EPISODES = 2_000_000
_NUMBERS_AT_ONCE = 250_000
_BUNDLE_BYTES = 1_000_000
_LARGEST_EPISODE = 20_000_000
"""A dataset is read one episode at a time, so one with more numbers is stored as several."""


@dataclass(frozen=True)
class Log:
    """A log that has been checked, and is ready to be stored."""

    env: EnvSpec
    roles: Roles
    remarks: tuple[str, ...]
    observations: ObservationColumns
    rows: Array | None
    """The table's rows that are kept, episode after episode, unless that is all as they stand."""
    actions: Array
    bounds: Array
    """The place among the kept rows at which each episode begins, and then their number."""
    scores: Array
    finished: Array

    def recordings(self) -> Iterator[Recording]:
        """The next episodes are packed while the caller writes the last ones."""
        with read_ahead(self._bundles()) as bundles:
            yield from chain.from_iterable(bundles)

    def _bundles(self) -> Iterator[list[Recording]]:
        bundle, size = [], 0
        for recording in self._packed():
            bundle.append(recording)
            if (
                size := size + len(recording.packed_frames) + recording.scores.nbytes
            ) > _BUNDLE_BYTES:
                yield bundle
                bundle, size = [], 0
        yield bundle

    def _packed(self) -> Iterator[Recording]:
        """Many short episodes are laid out together, and a long one in several blocks."""
        space, action_space = self.env.observation_space, self.env.action_space
        block_rows = 1 + _NUMBERS_AT_ONCE // (space.shape[0] + action_space.size)
        reward = next(iter(self.roles.columns("reward")), None)
        has_gaps = reward and len(reward.missing)
        block, frames, packer = range(0), np.zeros(0), FramePacker()
        for number, (first, end) in enumerate(pairwise(self.bounds.tolist())):
            place = first
            while place < end:
                if place not in block:
                    block = range(place, min(place + block_rows, len(self.actions)))
                    frames = self.observations.frames(self._table_rows(block.start, block.stop))
                packer.add_all(frames[place - block.start : end - block.start])
                place = min(end, block.stop)
            actions = self.actions[first:end]
            rewards = (
                reward.values[self._table_rows(first, end)] if reward else np.zeros(end - first)
            )
            yield Recording(
                start=Start(0),
                frame_shape=space.shape,
                frame_dtype=space.dtype,
                packed_frames=packer.finish(),
                actions=actions,
                rewards=(np.nan_to_num(rewards) if has_gaps else rewards).astype(np.float32),
                scores=action_space.scores_of(actions).astype(np.float32, copy=False),
                score=float(self.scores[number]),
                finished=bool(self.finished[number]),
            )

    def _table_rows(self, first: int, end: int) -> Array | slice:
        return slice(first, end) if self.rows is None else self.rows[first:end]


def checked_log(roles: Roles, env: EnvSpec | None, choices: ColumnChoices) -> Log:
    """Fit the columns to the environment. If `env` is None, its spaces are inferred."""
    table, remarks = roles.table, [*roles.table.remarks, *roles.episodes.remarks, *roles.remarks]
    if not (action_columns := roles.columns("action")):
        raise GrayboxError(
            f"{table.name} has no header with a column called action. Name the action with "
            f"{choices.option('action_column')}: the columns are "
            f"{some(list(dict.fromkeys(own.source or own.title for own in table.columns)))}."
        )
    if env:
        roles, doubts = fitted_to(env, roles, choices)
        action_columns, more_doubts = in_order_of(env, action_columns)
        remarks += [*doubts, *more_doubts, *_remarks_on(env, action_columns)]
        remarks += doubts_about(env, roles.columns("feature"), action_columns)
    is_kept, dropped = complete_rows(roles, choices)
    rows, bounds = _kept_rows(roles, is_kept)
    kept, seen = slice(None) if rows is None else rows, roles.columns("feature", "category")
    if env is None:
        continuous = choices.continuous or table.has_controls
        env = LogSpec(
            observation_space=_inferred_features(roles, choices),
            action_space=inferred_space(action_columns, kept, choices, continuous=continuous),
        )
    remarks += dropped + [
        f"Warning: {own.column.title} has one word for each action. If it is the action under "
        f"another name, leave it out with {choices.option('ignore')}."
        for own in roles.assignments
        if own.is_seen and not own.is_chosen and mirrors_the_action(own.column, action_columns)
    ]
    actions = parsed_actions(env, action_columns, kept)
    log = Log(
        env,
        roles,
        tuple(remarks),
        ObservationColumns(env, seen),
        rows,
        actions,
        *_scored(roles, bounds),
    )
    return _in_pieces(log)


def _remarks_on(env: EnvSpec, actions: Sequence[Column]) -> Iterator[str]:
    if any(env.action_space.starts) and not actions[0].is_text:
        yield f"An action is read as {env.id} takes it: {env.action_space.describe_answer()}."
    if env.masked:
        yield "A log holds no masks, so a tree learns from it as if all actions had been legal."


def _inferred_features(roles: Roles, choices: ColumnChoices) -> FeatureSpace:
    name, columns = roles.table.name, roles.columns("feature", "category")
    quantities = [
        Quantity(
            feature.name,
            at,
            whole=True,
            labels=own.words,
            ordered=False,
            values=() if own.codes == tuple(range(len(own.words))) else own.codes,
        )
        if own.words
        else Quantity(feature.name, at, unit=feature.unit)
        for at, own in enumerate(columns)
        for feature in [Feature.parse(own.title)]
    ]
    count = sum(len(own.features()) for own in quantities)
    if not count:
        out = [own for own in roles.assignments if own.role == "left out"]
        reasons = "".join(f" {own.column.title} is left out: {own.note}." for own in out[:5])
        raise GrayboxError(f"{name} has 0 features.{reasons} Log what the agent saw as numbers.")
    if count > MAX_FEATURES:
        raise GrayboxError(
            f"{name} has {count:,} features, where each category counts as one. Give it at most "
            f"{MAX_FEATURES:,} beside the action, or choose them with {choices.option('features')}."
        )
    return FeatureSpace.of(len(columns), (), quantities)


def _kept_rows(roles: Roles, is_kept: Array | None) -> tuple[Array | None, Array]:
    episodes = roles.episodes
    if len(episodes.starts) > MAX_EPISODES:
        raise GrayboxError(
            f"{roles.table.name} has {len(episodes.starts):,} episodes, over the limit of "
            f"{MAX_EPISODES:,}. {SMALLER}"
        )
    bounds = np.append(episodes.starts, roles.table.rows)
    if is_kept is None:
        return episodes.order, bounds
    places = np.flatnonzero(episodes.in_order(is_kept))
    rows = places if episodes.order is None else episodes.order[places]
    return rows.astype(np.int32), np.searchsorted(places, bounds)


def _scored(roles: Roles, bounds: Array) -> tuple[Array, Array, Array]:
    """Return the bounds, scores and flags of the episodes that still have a row.

    The reward of a dropped row counts, because the episode did earn it.
    """
    episodes, has_rows = roles.episodes, np.diff(bounds) > 0
    scores, finished = np.zeros(len(has_rows)), np.zeros(len(has_rows), bool)
    for reward in roles.columns("reward"):
        rewards = np.nan_to_num(episodes.in_order(reward.values), posinf=0, neginf=0)
        scores = np.add.reduceat(rewards, episodes.starts, dtype=np.float64)
        finished = episodes.finished
    return np.unique(bounds), scores[has_rows], finished[has_rows]


def _in_pieces(log: Log) -> Log:
    longest = _LARGEST_EPISODE // (log.env.observation_space.shape[0] + log.env.action_space.size)
    too_long = np.flatnonzero(np.diff(log.bounds) > longest)
    if not len(too_long):
        return log
    cuts = [np.arange(log.bounds[own], log.bounds[own + 1], longest) for own in too_long]
    bounds = np.union1d(log.bounds, np.concatenate(cuts))
    wholes = np.searchsorted(log.bounds, bounds[:-1], "right") - 1
    remark = f"An episode of more than {longest:,} steps is stored as several, without a score."
    return replace(
        log,
        remarks=(*log.remarks, remark),
        bounds=bounds,
        scores=log.scores[wholes],
        finished=log.finished[wholes] & ~np.isin(wholes, too_long),
    )
