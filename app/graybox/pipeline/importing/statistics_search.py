"""Finding the `VecNormalize` statistics that belong to an agent, and no others."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from graybox.errors import GrayboxError
from graybox.oracles.actor_inputs import places_of
from graybox.oracles.importing.env_matching import NORMALISED_PICTURE, with_statistics
from graybox.oracles.importing.rl_zoo import ZooRun
from graybox.oracles.importing.statistics import LastSeen, Statistics, read_statistics
from graybox.oracles.importing.training_setup import Match, Tell
from graybox.pipeline.importing.file_checks import checked_size
from graybox.pipeline.importing.options import NO_STATISTICS
from graybox.spaces.arrays import Array
from graybox.store.safe_files import reading
from graybox.views.viewed_env import ViewedEnv

_USUAL_NAMES = ("vecnormalize.pkl", "vec_normalize.pkl")
_MOST_FILES, _LARGEST_FILE = 200, 5_000_000
_PROBED_GAMES, _PROBED_STEPS = 20, 30
_LEAP = 5
"""A change of this many times the largest step of random play is taken for no step at all."""


@dataclass(frozen=True)
class _Candidate:
    path: Path
    statistics: Statistics
    match: Match


def apply_statistics(
    match: Match, agent: Path, last: LastSeen, run: ZooRun, chosen: Path | None, tell: Tell
) -> Match:
    """Return the match behind the agent's statistics, or refuse if they are missing."""
    if chosen == NO_STATISTICS:
        return match
    if chosen:
        found = _read(chosen, match)
        if objection := last.objection(found.statistics):
            tell(f"Warning: {chosen} seems to belong to another agent, as {objection}.")
        return _applied(found, tell)
    if run.normalises is False or (last.was_normalised is False and not run.normalises):
        return match

    own_names, passed_over = _own_names(agent), []
    candidates = list(_candidates(agent, run, match))
    for found in candidates:
        if last.confirms(found.statistics):
            return _applied(found, tell)
    for found in candidates:
        is_named = found.path.name in own_names
        is_zoos = run.normalises and found.path.parent == run.folder
        if is_zoos and (is_named or found.path.name in _USUAL_NAMES):
            return _applied(found, tell)
        is_likely = last.was_normalised or last.original or run.normalises
        if not (is_named or (is_likely and found.path.name in _USUAL_NAMES)):
            continue
        if objection := last.objection(found.statistics):
            passed_over.append(f"{found.path} is not used, as {objection}.")
            continue
        if not (is_named or (last.is_off_policy and last.seen)):
            tell(
                f"Warning: {agent.name} was not saved together with {found.path}, so nothing "
                "proves that those are its statistics. If they are not, pass --stats FILE."
            )
        return _applied(found, tell)

    if run.normalises or last.was_normalised or _last_step_is_a_leap(match, last):
        if match.env.frame_is_picture:
            raise GrayboxError(f"{NORMALISED_PICTURE} If only rewards were, pass --stats none.")
        raise _missing(agent, run, passed_over)
    for remark in passed_over:
        tell(remark)
    return match


def _own_names(agent: Path) -> list[str]:
    """Return the names that belong to this agent alone, with that of `CheckpointCallback` first."""
    checkpoint = re.sub(r"_(\d+_steps)$", r"_vecnormalize_\1", agent.stem)
    stems = [checkpoint] * (checkpoint != agent.stem)
    stems += [f"{agent.stem}_{word}" for word in ("vecnormalize", "vec_normalize")]
    return [f"{stem}.pkl" for stem in stems]


def _candidates(agent: Path, run: ZooRun, match: Match) -> Iterator[_Candidate]:
    """Yield the statistics near an agent that have its shapes, the likeliest first."""
    home = agent.parent
    above = home.parent if home.name not in ("", "..") else home / ".."
    folders = dict.fromkeys(filter(None, [run.folder, home, home / agent.stem, above]))
    named = [folder / name for name in (*_own_names(agent), *_USUAL_NAMES) for folder in folders]
    others = [path for folder in folders for path in sorted(folder.glob("*.pkl"))]
    for path in list(dict.fromkeys([*named, *others]))[:_MOST_FILES]:
        if path in named and path.parent == run.folder and run.normalises and path.is_file():
            yield _read(path, match)
            continue
        # Any other file may be no statistics at all.
        with suppress(GrayboxError, OSError):
            if path.is_file() and path.stat().st_size <= _LARGEST_FILE:
                yield _read(path, match)


def _read(path: Path, match: Match) -> _Candidate:
    if not path.is_file():
        raise GrayboxError(f"There is no file {path}. Give --stats what VecNormalize.save() wrote.")
    with reading(path, "Give --stats the statistics that VecNormalize.save() wrote."):
        statistics = read_statistics(checked_size(path).read_bytes())
        normalised = with_statistics(match, statistics)
    if normalised is None:
        count = sum(mean.size for mean, _ in statistics.moments.values())
        raise GrayboxError(
            f"The statistics are of {count} numbers, which are not those that the agent sees. "
            "Pass --stats with the file that was saved with this agent."
        )
    return _Candidate(path, statistics, normalised)


def _applied(found: _Candidate, tell: Tell) -> Match:
    if found.statistics.moments:
        tell(f"Normalising observations with {found.path}.")
    return found.match


def _missing(agent: Path, run: ZooRun, passed_over: list[str]) -> GrayboxError:
    is_checkpoint = agent.stem.endswith("_steps") and not run.folder
    wanted = (run.folder or agent.parent) / (_own_names(agent) if is_checkpoint else _USUAL_NAMES)[
        0
    ]
    remedy = f"Put what VecNormalize.save() wrote at {wanted}, or pass --stats FILE."
    if not run.normalises:
        remedy += " If its observations were not normalised, pass --stats none."
    fact = f"{agent.name} was trained under VecNormalize, and its statistics are missing."
    return GrayboxError(" ".join([fact, *passed_over[:2], remedy]))


def _last_step_is_a_leap(match: Match, last: LastSeen) -> bool:
    """Tell whether an off-policy agent's two last observations cannot both be raw.

    If they were, the later would be one step from the earlier, or the start of a game.
    """
    if not (last.seen and last.original) or match.env.frame_is_picture:
        return False
    starts, visited, changes = _random_play(match)
    for own in match.inputs:
        places = places_of(own, match.view.shape)
        before, after = last.original.get(own.key), last.seen.get(own.key)
        if before is None or after is None or before.shape != after.shape:
            continue
        if after.shape[1:] != places.shape:
            continue
        largest = changes[:, places].max(axis=0)
        leaps = (largest > 0) & (abs(after - before) > _LEAP * largest)
        is_start = ~_lies_outside(after, starts[:, places]).reshape(len(after), -1).any(axis=1)
        if (leaps & _lies_outside(after, visited[:, places]))[~is_start].any():
            return True
    return False


def _lies_outside(values: Array, known: Array) -> Array:
    low, high = known.min(axis=0), known.max(axis=0)
    margin = (high - low) / 2 + 1e-6
    outside: Array = (values < low - margin) | (values > high + margin)
    return outside


def _random_play(match: Match) -> tuple[Array, Array, Array]:
    """Return the first observations of some short games, all of them, and each step's change."""
    env, games = ViewedEnv(match.env, match.view, from_zero=True), []
    rngs, actions = [np.random.default_rng(0)], match.env.action_space
    for seed in range(_PROBED_GAMES):
        seen, is_over = [env.reset(seed=seed)[0]], False
        while len(seen) <= _PROBED_STEPS and not is_over:
            legal = env.action_masks()[None] if match.env.masked else None
            observation, _, *ends, _ = env.step(actions.sample(rngs, legal)[0])
            seen.append(observation)
            is_over = any(ends)
        games.append(np.array(seen))
    changes = np.concatenate([abs(np.diff(game, axis=0)) for game in games])
    return np.array([game[0] for game in games]), np.concatenate(games), changes
