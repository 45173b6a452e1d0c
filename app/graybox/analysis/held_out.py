"""Setting some of a dataset's steps aside, to measure a tree on play that it has not seen."""

import numpy as np

from graybox.spaces.arrays import Array

_SHARE = 0.2
_LEAST_SHARE, _MOST_SHARE = 0.05, 0.5


def split_play(lengths: Array, seed: int) -> tuple[Array, Array, Array, int]:
    """Return the rows to fit, those to choose by, those to test on, and the test's episodes.

    Neighbouring steps are nearly the same, so whole episodes are held out. Where no set of them
    has a fair size, as in a log of one episode, the last steps are, and the count is 0.
    """
    episode_of = np.repeat(np.arange(len(lengths)), lengths)
    rng, total = np.random.default_rng(seed), len(episode_of)
    rest, test, episodes = _hold_out(np.arange(total), episode_of, int(_SHARE * total), rng)
    fitted, validation, _ = _hold_out(rest, episode_of, int(_SHARE * len(rest) / (1 - _SHARE)), rng)
    return fitted, validation, test, episodes


def _hold_out(
    rows: Array, episode_of: Array, wanted: int, rng: np.random.Generator
) -> tuple[Array, Array, int]:
    episodes, lengths = np.unique(episode_of[rows], return_counts=True)
    held, steps = [], 0
    for place in rng.permutation(len(episodes)).tolist():
        if steps >= wanted:
            break
        if steps + lengths[place] <= _MOST_SHARE * len(rows):
            held.append(episodes[place])
            steps += lengths[place]
    if steps < _LEAST_SHARE * len(rows):
        return rows[:-wanted], rows[-wanted:], 0
    is_held = np.isin(episode_of[rows], held)
    return rows[~is_held], rows[is_held], len(held)
