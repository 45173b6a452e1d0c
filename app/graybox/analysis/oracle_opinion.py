"""Asking an oracle about the frames that its tree meets."""

from contextlib import suppress
from itertools import count, islice
from typing import cast

import numpy as np

from graybox.envs.episode_starts import Start
from graybox.envs.gym.faults import EnvFaultError
from graybox.envs.spec import EnvSpec
from graybox.play.policy import Decisions, Policy, decisions_of
from graybox.play.rollout import play
from graybox.prose import listed
from graybox.spaces.arrays import Array, Floats, Legal
from graybox.spaces.features import Feature
from graybox.views.feature_steps import Decode
from graybox.views.feature_view import FeatureView

_STEPS_FOR_MEAN = 400


class OracleOpinion:
    """An oracle's opinion is its decision on a frame, and the inputs on which that rests.

    This class only asks the oracle to decide, so it works for networks and written rules alike.
    """

    def __init__(self, oracle: Policy) -> None:
        self.oracle = oracle.in_mode("greedy") if oracle.mode == "sampled" else oracle
        self._action_space = oracle.env.action_space
        # Probing for equivalent actions takes seconds, so cache the result before the first frame.
        self._action_space.canonical_actions()
        self._mean_observation = np.zeros(oracle.view.shape)
        if oracle.env.can_play:
            moves = islice(play(self.oracle, map(Start, count()), emulators=2), _STEPS_FOR_MEAN)
            seen: list[Array] = []
            # The steps before a fault still give a mean.
            with suppress(EnvFaultError):
                seen.extend(move.observations[0] for move in moves)
            self._mean_observation = np.mean(seen or [self._mean_observation], axis=0)
        self._quantities = _decoded_quantities(oracle)
        self._masks = self._own_masks() if self._quantities else oracle.view.occlusion_masks()

    def _own_masks(self) -> Array:
        masks = np.zeros((len(self._quantities), *self.oracle.view.shape), bool)
        for mask, places in zip(masks, self._quantities, strict=True):
            mask[list(places)] = True
        return masks

    def features(self, env: EnvSpec) -> tuple[Feature, ...]:
        """Name the values of `saliency` as `env` does, unless they lie on a picture."""
        if not self._quantities:
            return self.oracle.view.features(env)
        named = _decoded_quantities(self.oracle.with_env(env))
        names = named if named.keys() == self._quantities.keys() else self._quantities
        return tuple(Feature(listed(own)) for own in names.values())

    def decide(self, observations: Array, legal: Legal = None) -> Decisions:
        """Under a mask, its move is its best legal one, even if it never knew of masks."""
        decisions, space = decisions_of(self.oracle, observations, legal), self._action_space
        if legal is None:
            return decisions
        scores = space.among_legal(decisions.scores, self.oracle.score_kind, legal)
        return Decisions(space.best(decisions.scores, legal), scores)

    def dissent(self, decisions: Decisions, actions: Array) -> Floats:
        """Return how much the oracle prefers its own action to `actions`, as (batch,).

        The value is 0 where they agree.
        """
        return self._action_space.dissent(decisions.scores, actions)

    def saliency(self, observation: Array, legal: Legal = None) -> Floats:
        """Return how much support the oracle's action loses when each cell or feature is hidden.

        The values run from -1 to 1. A hidden part takes its mean value. For continuous actions, the
        loss is how far the controls move.
        """
        hidden = np.where(self._masks, self._mean_observation, observation)
        masks = None if legal is None else np.tile(legal, (1 + len(hidden), 1))
        scores = self.decide(np.concatenate([observation[None], hidden]), masks).scores
        if self.oracle.score_kind == "probabilities":
            scores = np.log(scores + 1e-12)
        losses = self._action_space.support_lost(scores[0], scores[1:])
        if not self._quantities:
            losses = losses @ self._masks.reshape(len(losses), -1)
        relative: Floats = losses / (abs(losses).max() or 1)
        return relative


def _decoded_quantities(oracle: Policy) -> dict[tuple[int, ...], list[str]]:
    """Return the places of each code or patch that an oracle sees, with what is read from it.

    The result is empty if people read its observations as they are.
    """
    shown = oracle.view.in_own_units(oracle.env)
    if shown == shown.undecoded() or shown.undecoded().shape != oracle.view.shape:
        return {}
    names: dict[tuple[int, ...], list[str]] = {}
    for quantity in cast(Decode, cast(FeatureView, shown).steps[-1]).quantities:
        names.setdefault(tuple(quantity.terms()[0].tolist()), []).append(quantity.name)
    return names
