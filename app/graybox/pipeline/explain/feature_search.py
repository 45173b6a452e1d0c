"""The search on named features: imitate the oracle at growing sizes, then refine by CMA-ES."""

from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from msgspec import structs

from graybox.analysis.enough_games import enough_games
from graybox.analysis.relative_score import Baselines, RelativeScore
from graybox.analysis.scoring import returns_of
from graybox.envs.episode_starts import Purpose, training_starts
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.improve.cma_es import MAX_PARAMETERS, Refiner, tunable_count
from graybox.fitters.improve.dagger import Round, best_round, dagger
from graybox.fitters.improve.feature_rounds import FeatureRounds
from graybox.fitters.resolve_settings import resolve_settings
from graybox.fitters.samples import Samples, scratch_samples
from graybox.fitters.shared_settings import FitterSettings
from graybox.fitters.tabular.scaled_samples import ScaledSamples
from graybox.fitters.types.cart import Cart
from graybox.fitters.types.oblique import Oblique
from graybox.pipeline.explain.candidates import Candidate, is_discrete_world, leaf_counts, winner
from graybox.play.policy import Policy
from graybox.progress import Progress, no_progress
from graybox.settings.verbs import ExplainSettings
from graybox.trees.lineage import Lineage
from graybox.trees.pruning import prune
from graybox.trees.tree import Tree
from graybox.views.view import View

_ROUND_STEPS = 3_000
_SELECTION_STEPS = 25_000
_REFINING_STEPS = 300_000
_FROM_SCRATCH_STEPS = 1_000_000
"""This budget and the one above are multiplied by the speed of the environment's `EnvBatch`."""
_DRIFT_PENALTY = 0.03
"""The share of the oracle's gain that refining would give up to be wholly like the oracle."""
_FROM_SCRATCH_LEAVES = 4
_HALFWAY = 50
_NEAR = 1
"""No search from scratch is made for a tree within this many percentage points of the goal."""
_WITHIN_REACH = 8
"""A tree whose DAgger score is more percentage points than this below the goal may skip the
selection games."""


class FeatureSearch:
    def __init__(
        self, oracle: Policy, view: View, settings: ExplainSettings, progress: Progress
    ) -> None:
        self._oracle, self._view, self._settings, self._progress = oracle, view, settings, progress
        self._round_player = FeatureRounds(oracle, view, settings.seed)
        self._effort = settings.effort * oracle.env.pace
        self._asks_one_thing = is_discrete_world(view, oracle.env)
        games = min(
            max(round(self._effort * _SELECTION_STEPS / self._round_player.game_length), 10), 200
        )
        games = enough_games(oracle, games, settings.effort)
        starts = training_starts(settings.seed, Purpose.SELECTION, scrambled=False)
        self._baselines = Baselines(
            oracle, [start.seed for start in islice(starts, games)], progress
        )
        self._max_leaves = settings.max_leaves
        self._candidates: list[Candidate] = []

    def run(self) -> list[Candidate]:
        """Run the search, and return every tree that it tried."""
        with scratch_samples(self._oracle.env, self._view, self._oracle.score_kind) as recorded:
            self._round_player.add_oracle_play(recorded)
            self._imitate_at_growing_sizes(recorded)
            self._retry_at_largest_size(recorded)
            if self._settings.refine and not self._asks_one_thing:
                rng = np.random.default_rng(self._settings.seed)
                self._refine(ScaledSamples.of(recorded, FitterSettings(weigh=False), rng))
            examples = recorded.examples(len(recorded))
            return [
                replace(candidate, tree=replace(candidate.tree, examples=examples))
                for candidate in self._candidates
            ]

    def _imitate_at_growing_sizes(self, recorded: Samples) -> None:
        smaller = None
        for leaves in leaf_counts(self._max_leaves):
            # CART goes first: where it is enough, its rules are the easiest to read.
            tries = [(Cart.name, 1), (Oblique.name, self._rounds)][: 1 + (leaves > 1)]
            if self._asks_one_thing:
                tries = [(Cart.name, self._rounds if leaves > 1 else 1)]
            for tree_type, rounds in tries:
                typed = {"max_leaves": leaves, "rounds": rounds, "seed": self._settings.seed}
                candidate = self._imitate(
                    recorded, FitRequest(tree_type, typed), smaller, tree_type
                )
                if self._is_done:
                    return
            smaller = candidate.tree

    def _retry_at_largest_size(self, recorded: Samples) -> None:
        """Try DAgger up to twice more if no tree passes, because its result varies by chance.

        The first try leaves out VIPER's weights. The second plays longer and allows longer rules.
        """
        tries: tuple[dict[str, Any], ...] = (
            {"rounds": self._rounds + 5, "weigh": False},
            {"rounds": 2 * self._rounds + 2, "round_steps": 2 * _ROUND_STEPS, "sparsity": 0.2},
        )
        for number, overrides in enumerate(tries, 2):
            if self._is_done or self._max_leaves == 1:
                return
            seed = self._settings.seed + 1_000 * number
            request = FitRequest(
                (Cart if self._asks_one_thing else Oblique).name,
                overrides | {"max_leaves": self._max_leaves, "seed": seed},
            )
            self._imitate(recorded, request, None, f"{request.type}, try {number}")

    @property
    def _is_done(self) -> bool:
        return any(candidate.passes(self._settings.keep) for candidate in self._candidates)

    @property
    def _rounds(self) -> int:
        """The number of DAgger rounds. Many features need more corrections than few."""
        return 3 if self._view.shape[0] <= 8 else 8

    def _imitate(
        self,
        recorded: Samples,
        request: FitRequest,
        smaller: Tree | None,
        title: str,
    ) -> Candidate:
        """Fit a tree by DAgger, and add the tree of its best round to the candidates."""
        env = recorded.env
        steps = max(1, round(self._effort * request.typed.get("round_steps", _ROUND_STEPS)))
        settings = structs.replace(resolve_settings(request, env), round_steps=steps)
        rounds, task = settings.rounds, f"{title}, {_leaves(settings.max_leaves)}"
        played: list[Round] = []
        with scratch_samples(env, self._view, self._oracle.score_kind) as samples:
            samples.add(recorded.observations(), recorded.scores(), recorded.legal())
            fitter = request.fitter(samples, settings)
            if smaller:
                fitter.begin_from(smaller)
            for result in dagger(fitter, self._round_player, no_progress):
                self._progress(task, len(played), rounds + 1)
                played.append(result)
        best = best_round(played)
        candidate = self._as_candidate(best.tree, best.score)
        self._progress(task, rounds + 1, rounds + 1, f"score {candidate.relative.score:.1f}")
        self._candidates.append(candidate)
        return candidate

    def _refine(self, scaled_samples: ScaledSamples) -> None:
        """Refine the best tree if none passes, and then smaller trees for as long as they pass."""
        keep, steps = self._settings.keep, _REFINING_STEPS
        drift_penalty = _DRIFT_PENALTY * abs(
            self._baselines.oracle_score - self._baselines.random_score
        )
        can_search_from_scratch = self._round_player.env_batch.speed > 1 and self._max_leaves > 1
        is_hopeless = (
            can_search_from_scratch and winner(self._candidates, keep).relative.kept < _HALFWAY
        )
        while not is_hopeless and (start := self._next_to_refine()):
            report = partial(self._progress, f"Refining {_leaves(start.leaves)}")
            candidate = self._add_refined(
                self._refiner(scaled_samples, steps, drift_penalty).refine(start, report)
            )
            if not (candidate and candidate.passes(keep)):
                break
            steps //= 2
        best = winner(self._candidates, keep)
        # Far from the goal, a tree that plays well but unlike the oracle is better than none.
        if best.relative.kept < keep - _NEAR and can_search_from_scratch:
            report = partial(self._progress, "Searching from scratch")
            leaves = min(self._max_leaves, max(best.tree.leaves, _FROM_SCRATCH_LEAVES))
            self._add_refined(
                self._refiner(scaled_samples, _FROM_SCRATCH_STEPS, 0).search_from_scratch(
                    best.tree, leaves, report
                )
            )

    def _refiner(self, scaled_samples: ScaledSamples, steps: int, drift_penalty: float) -> Refiner:
        env_batch, settings = self._round_player.env_batch, self._settings
        budget = max(1, round(self._effort * steps * env_batch.speed))
        return Refiner(env_batch, scaled_samples, budget, settings.seed, drift_penalty)

    def _add_refined(self, tree: Tree) -> Candidate | None:
        """Prune a refined tree and add it to the candidates. Return None if it was not refined."""
        if not tree.lineage.refined:
            return None
        tree = prune(tree, np.ones(tree.leaves, np.int64))
        is_oblique = (np.count_nonzero(tree.weights, axis=1) > 1).any()
        lineage = Lineage((Oblique if is_oblique else Cart).name, refined=True)
        self._candidates.append(self._as_candidate(replace(tree, lineage=lineage), None))
        return self._candidates[-1]

    def _next_to_refine(self) -> Tree | None:
        best = winner(self._candidates, self._settings.keep)
        passes = best.passes(self._settings.keep)
        refinable = [
            candidate
            for candidate in self._candidates
            if (candidate.tree.leaves > 1 or candidate.tree.slopes is not None)
            and tunable_count(candidate.tree) <= MAX_PARAMETERS
            and not (
                passes
                and (
                    candidate.tree.leaves >= best.tree.leaves or candidate.relative.kept < _HALFWAY
                )
            )
        ]
        chosen = max(
            refinable,
            key=lambda candidate: (candidate.relative.score, candidate.tree.leaves),
            default=None,
        )
        return chosen.tree if chosen else None

    def _as_candidate(self, tree: Tree, dagger_score: float | None) -> Candidate:
        """Score the tree on the selection games, unless its DAgger score already rules it out."""
        baselines = self._baselines
        leading = max((candidate.relative.kept for candidate in self._candidates), default=0)
        if (
            dagger_score is not None
            and baselines.kept(dagger_score) < min(self._settings.keep, 100) - _WITHIN_REACH
            and (baselines.kept(dagger_score) < _HALFWAY or baselines.kept(dagger_score) < leading)
        ):
            return Candidate(tree, RelativeScore(dagger_score, 0, baselines.kept(dagger_score), 0))
        return Candidate(
            tree, baselines.relative_score(returns_of(tree, baselines.seeds, no_progress, ""))
        )


def _leaves(count: int) -> str:
    return "1 leaf" if count == 1 else f"{count} leaves"
