"""The samples that a tree is fitted to: observations, and the oracle's scores for each."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedRandom
from math import ceil, prod
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.fitters.shaping.limits import TreeLimits
from graybox.play.policy import score_gaps
from graybox.spaces.actions import ScoreKind
from graybox.spaces.arrays import Array, Floats, Legal, softmax
from graybox.spaces.outliers import UsualValues
from graybox.trees.tree import EXAMPLES, Examples
from graybox.views.view import View

_BLOCK_ROWS = 1024
_STATES = 5_000
_RUN_LENGTH = 32
_PART_BYTES = 200_000_000
_Q_SHARPNESS = 4
_LEAST_WEIGHT = 0.02


class Samples:
    """A growing set of observations, each with the oracle's scores.

    The observations are kept in the file `scratch`, so memory does not limit their number.
    """

    def __init__(
        self, env: EnvSpec, view: View, score_kind: ScoreKind, scratch: BufferedRandom
    ) -> None:
        self.env, self.view = env, view
        self.limits = TreeLimits()
        """What a tree may be like. A feature that it may not use is 0 in every observation."""
        self._score_kind = score_kind
        self._scratch, self._features = scratch, prod(view.shape)
        self._scores: list[Floats] = []
        self._masks: list[Array] = []
        self._usual: UsualValues | None = None
        self._canonical_actions: Array = np.arange(env.action_space.size)

    def __len__(self) -> int:
        return sum(map(len, self._scores))

    def add(self, observations: Array, scores: Floats, legal: Legal = None) -> None:
        """Append observations of shape (batch, *view.shape), with scores and masks for each."""
        self._usual = None
        self._scratch.seek(0, 2)
        self._scratch.write(np.asarray(observations, self.view.dtype).tobytes())
        self._scores.append(self.env.action_space.among_legal(scores, self._score_kind, legal))
        self._masks.append(np.ones(scores.shape, bool) if legal is None else legal)

    def run_lengths(self) -> Array:
        """Return how many samples each `add` gave. A dataset is added episode by episode."""
        return np.array(list(map(len, self._scores)))

    def legal(self) -> Legal:
        """Return the masks, as (samples, actions), or None if the environment has none."""
        return np.concatenate(self._masks) if self.env.masked else None

    def observations(self) -> Array:
        """Return all observations at once, as (samples, features).

        Only named features are few enough for this.
        """
        return self._read([range(len(self))])

    def states(self) -> Array:
        """Return a few thousand observations from all over, with their hidden features too."""
        return self._read_whole([range(len(self))])[:: 1 + len(self) // _STATES]

    def blocks(self) -> Iterator[Array]:
        """Yield all observations in order, in blocks of shape (rows, features)."""
        rows = range(len(self))
        for first in rows[::_BLOCK_ROWS]:
            yield self._read([rows[first : first + _BLOCK_ROWS]])

    def shuffled_parts(self, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
        """Yield row numbers and their observations, in random parts that each fit in memory.

        The file is read and not mapped, because mapped pages would count as this process's memory.
        """
        rows, row_bytes = range(len(self)), self._features * np.dtype(self.view.dtype).itemsize
        firsts = np.array(rows[::_RUN_LENGTH])
        parts = ceil(len(rows) * row_bytes / _PART_BYTES)
        for chosen in np.array_split(rng.permutation(firsts), parts):
            runs = [rows[first : first + _RUN_LENGTH] for first in np.sort(chosen)]
            yield np.concatenate([np.arange(run.start, run.stop) for run in runs]), self._read(runs)

    def _read(self, runs: list[range]) -> Array:
        observations = self._read_whole(runs)
        observations[:, list(self.limits.hidden)] = 0
        return observations

    def _read_whole(self, runs: list[range]) -> Array:
        observations: Array = np.empty((sum(map(len, runs)), self._features), self.view.dtype)
        filled = 0
        for run in runs:
            self._scratch.seek(run.start * observations.strides[0])
            self._scratch.readinto(observations[filled : filled + len(run)].data)
            filled += len(run)
        return observations

    def usual_values(self) -> UsualValues:
        """Return each feature's mean and standard deviation, apart from any wild readings."""
        if self._usual is None:
            self._usual = UsualValues.of(self.observations())
        return self._usual

    def centre_and_spread(self) -> tuple[Floats, Floats]:
        return self.usual_values().mean, self.usual_values().spread

    def examples(self, rows: int) -> Examples | None:
        """Return example states for the viewer to show.

        They come from the start of the first `rows` samples, which are the oracle's own play.
        """
        kept = slice(min(rows, EXAMPLES))
        actions = self.env.action_space.best(self.scores()[kept])
        return Examples(self._read_whole([range(kept.stop)]), actions)

    def scores(self) -> Floats:
        """Return the oracle's scores, as (samples, actions). Merged actions share one score."""
        scores = np.concatenate(self._scores)
        pooled = np.max if self._score_kind == "q-values" else np.sum
        for first in np.unique(self._canonical_actions):
            merged = self._canonical_actions == first
            scores[:, merged] = pooled(scores[:, merged], axis=1, keepdims=True)
        return scores

    def importance(self, weigh: bool, reference: Callable[..., Floats] = np.min) -> Floats:
        """Return each sample's weight, as (samples,) with a mean of 1.

        The weight grows with the lead of the best score over the `reference` score. With `np.min`
        as the reference, this is VIPER's weight.
        """
        scores = self.scores()
        if not weigh or self._score_kind == self.env.action_space.plain_scores:
            return np.ones(len(scores))
        if (legal := self.legal()) is not None:
            # Nothing is at stake in avoiding a move that the mask forbids.
            scores = np.where(legal, scores, np.where(legal, scores, np.inf).min(1, keepdims=True))
        spans = self.env.action_space.spans
        gaps = np.mean(
            [score_gaps(scores[:, own], self._score_kind, reference) for own in spans], 0
        )
        weights: Floats = gaps + _LEAST_WEIGHT * (gaps.mean() or 1)
        return weights / float(weights.mean())

    def merge_actions(self, canonical_actions: list[int]) -> None:
        """Give equivalent actions one shared score from now on, and teach only the first of them.

        `canonical_actions[i]` is the first action that has the same effect as action `i`.
        """
        self._canonical_actions = np.array(canonical_actions)

    def targets(self, temperature: float) -> Floats:
        """Return the oracle's scores as probabilities, of shape (samples, actions)."""
        taught, scores = np.unique(self._canonical_actions), self.scores()
        targets = np.zeros(scores.shape, scores.dtype if temperature else np.float32)
        space = self.env.action_space
        for span in space.spans:
            own = taught[(span.start <= taught) & (taught < span.stop)]
            targets[:, own] = self._as_probabilities(scores[:, own], temperature)
        return space.among_legal(targets, "probabilities", self.legal())

    def _as_probabilities(self, scores: Floats, temperature: float) -> Floats:
        if temperature == 0 or self._score_kind == "choice":
            one_hot: Floats = np.eye(scores.shape[1], dtype=np.float32)[scores.argmax(axis=1)]
            return one_hot
        if self._score_kind == "probabilities":
            return softmax(np.log(scores + 1e-12) / temperature)
        # Q-values have no natural scale, so their usual range is the unit.
        usual_range = max(float(np.ptp(scores, axis=1).mean()), 1e-12)
        return softmax(scores * (_Q_SHARPNESS / usual_range / temperature))


class _PixelSamples(Samples):
    """Pixel samples keep running sums, because they are too many to read at once."""

    def __init__(
        self, env: EnvSpec, view: View, score_kind: ScoreKind, scratch: BufferedRandom
    ) -> None:
        super().__init__(env, view, score_kind, scratch)
        self._sums: Array = np.zeros((2, self._features))

    def add(self, observations: Array, scores: Floats, legal: Legal = None) -> None:
        super().add(observations, scores, legal)
        pixels = observations.reshape(len(observations), self._features)
        for block in np.split(pixels, range(_BLOCK_ROWS, len(pixels), _BLOCK_ROWS)):
            self._sums[0] += block.sum(axis=0, dtype=np.uint32)
            self._sums[1] += np.square(block, dtype=np.uint16).sum(axis=0, dtype=np.uint32)

    def usual_values(self) -> UsualValues:
        total, squares = self._sums
        mean = total / len(self)
        variance = np.maximum(squares / len(self) - mean**2, 0)
        endless = np.full(len(mean), np.inf)
        spread = np.sqrt(variance).astype(np.float32)
        return UsualValues(mean.astype(np.float32), spread, -endless, endless)

    def examples(self, rows: int) -> None:
        return None


_SAMPLES_BY_FORM: dict[str, type[Samples]] = {
    "features": Samples,
    "objects": Samples,
    "planes": _PixelSamples,
}


@contextmanager
def scratch_samples(
    env: EnvSpec, view: View, score_kind: ScoreKind, folder: Path | None = None
) -> Iterator[Samples]:
    """Yield an empty set of samples, whose file in `folder` is deleted when the block ends."""
    with TemporaryFile(dir=folder) as scratch:
        yield _SAMPLES_BY_FORM[view.form](env, view, score_kind, scratch)
