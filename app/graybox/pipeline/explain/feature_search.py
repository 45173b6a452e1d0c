"""The search on named features: copy the oracle at growing sizes, then refine what falls short."""

from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from msgspec import structs

from graybox.analysis.baselines import Baselines, RelativeScore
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
from graybox.pipeline.explain.candidates import Candidate, ladder, winner
from graybox.play.policy import Policy
from graybox.progress import Progress, no_progress
from graybox.settings.verbs import ExplainSettings
from graybox.trees.lineage import Lineage
from graybox.trees.pruning import prune
from graybox.trees.tree import Tree
from graybox.views.view import View

_ROUND_STEPS = 3_000
_EXAM_STEPS = 25_000
_REFINING_STEPS = 300_000
_RETHINKING_STEPS = 1_000_000
"""Both are multiplied by the speed of the environment's fleet."""
_LEASH = 0.03
"""The share of the oracle's gain that refining would give up to be wholly like the oracle."""
_RETHOUGHT_LEAVES = 4
_HALFWAY = 50
_NEAR = 1
_WITHIN_REACH = 8
"""A tree that practises more percentage points than this below the goal takes no exam."""


class FeatureSearch:
    def __init__(
        self, oracle: Policy, view: View, settings: ExplainSettings, progress: Progress
    ) -> None:
        self._oracle, self._view, self._settings, self._progress = oracle, view, settings, progress
        self._rounds_player = FeatureRounds(oracle, view, settings.seed)
        games = min(
            max(round(settings.effort * _EXAM_STEPS / self._rounds_player.game_length), 10), 200
        )
        starts = training_starts(settings.seed, Purpose.SELECTION, scrambled=False)
        self._baselines = Baselines(
            oracle, [start.seed for start in islice(starts, games)], progress
        )
        self._most_leaves = settings.max_leaves
        self._candidates: list[Candidate] = []

    def run(self) -> list[Candidate]:
        with scratch_samples(self._oracle.env, self._view, self._oracle.score_kind) as recorded:
            self._rounds_player.add_oracle_play(recorded)
            self._copy_at_growing_sizes(recorded)
            self._copy_afresh(recorded)
            if self._settings.refine:
                rng = np.random.default_rng(self._settings.seed)
                self._refine(ScaledSamples.of(recorded, FitterSettings(weigh=False), rng))
            examples = recorded.examples(len(recorded))
            return [
                replace(found, tree=replace(found.tree, examples=examples))
                for found in self._candidates
            ]

    def _copy_at_growing_sizes(self, recorded: Samples) -> None:
        smaller = None
        for leaves in ladder(self._most_leaves):
            # CART goes first: where it is enough, its rules are the easiest to read.
            tries = [(Cart.name, 1), (Oblique.name, self._rounds)][: 1 + (leaves > 1)]
            for tree_type, rounds in tries:
                typed = {"max_leaves": leaves, "rounds": rounds, "seed": self._settings.seed}
                found = self._copied(recorded, FitRequest(tree_type, typed), smaller, tree_type)
                if self._is_done:
                    return
            smaller = found.tree

    def _copy_afresh(self, recorded: Samples) -> None:
        """DAgger is a lottery. First without VIPER's weights, then longer and with longer rules."""
        tries: tuple[dict[str, Any], ...] = (
            {"rounds": self._rounds + 5, "weigh": False},
            {"rounds": 2 * self._rounds + 2, "round_steps": 2 * _ROUND_STEPS, "sparsity": 0.2},
        )
        for number, asked in enumerate(tries, 2):
            if self._is_done or self._most_leaves == 1:
                return
            seed = self._settings.seed + 1_000 * number
            request = FitRequest(
                Oblique.name, asked | {"max_leaves": self._most_leaves, "seed": seed}
            )
            self._copied(recorded, request, None, f"{request.type}, try {number}")

    @property
    def _is_done(self) -> bool:
        return any(found.passes(self._settings.keep) for found in self._candidates)

    @property
    def _rounds(self) -> int:
        """Many features need more corrections than few."""
        return 3 if self._view.shape[0] <= 8 else 8

    def _copied(
        self,
        recorded: Samples,
        request: FitRequest,
        smaller: Tree | None,
        title: str,
    ) -> Candidate:
        env = recorded.env
        steps = max(
            1, round(self._settings.effort * request.typed.get("round_steps", _ROUND_STEPS))
        )
        settings = structs.replace(resolve_settings(request, env), round_steps=steps)
        rounds, task = settings.rounds, f"{title}, {_leaves(settings.max_leaves)}"
        played: list[Round] = []
        with scratch_samples(env, self._view, self._oracle.score_kind) as samples:
            samples.add(recorded.observations(), recorded.scores())
            fitter = request.fitter(samples, settings)
            if smaller:
                fitter.begin_from(smaller)
            for result in dagger(fitter, self._rounds_player, no_progress):
                self._progress(task, len(played), rounds + 1)
                played.append(result)
        best = best_round(played)
        found = self._graded(best.tree, best.score)
        self._progress(task, rounds + 1, rounds + 1, f"score {found.grade.score:.1f}")
        self._candidates.append(found)
        return found

    def _refine(self, table: ScaledSamples) -> None:
        """If none passes, the best is refined. Then smaller ones are, for as long as they pass."""
        keep, steps = self._settings.keep, _REFINING_STEPS
        leash = _LEASH * abs(self._baselines.oracle_score - self._baselines.random_score)
        may_rethink = self._rounds_player.env_batch.speed > 1 and self._most_leaves > 1
        is_hopeless = may_rethink and winner(self._candidates, keep).grade.kept < _HALFWAY
        while not is_hopeless and (start := self._next_to_refine()):
            report = partial(self._progress, f"Refining {_leaves(start.leaves)}")
            found = self._entered(self._refiner(table, steps, leash).refine(start, report))
            if not (found and found.passes(keep)):
                break
            steps //= 2
        best = winner(self._candidates, keep)
        # Far from the goal, a tree that has little to do with the oracle beats none at all.
        if best.grade.kept < keep - _NEAR and may_rethink:
            report = partial(self._progress, "Searching from scratch")
            leaves = min(self._most_leaves, max(best.tree.leaves, _RETHOUGHT_LEAVES))
            self._entered(
                self._refiner(table, _RETHINKING_STEPS, 0).rethink(best.tree, leaves, report)
            )

    def _refiner(self, table: ScaledSamples, steps: int, leash: float) -> Refiner:
        env_batch, settings = self._rounds_player.env_batch, self._settings
        budget = max(1, round(settings.effort * steps * env_batch.speed))
        return Refiner(env_batch, table, budget, settings.seed, leash)

    def _entered(self, tree: Tree) -> Candidate | None:
        if not tree.lineage.refined:
            return None
        tree = prune(tree, np.ones(tree.leaves, np.int64))
        is_oblique = (np.count_nonzero(tree.weights, axis=1) > 1).any()
        lineage = Lineage((Oblique if is_oblique else Cart).name, refined=True)
        self._candidates.append(self._graded(replace(tree, lineage=lineage), None))
        return self._candidates[-1]

    def _next_to_refine(self) -> Tree | None:
        best = winner(self._candidates, self._settings.keep)
        passes = best.passes(self._settings.keep)
        open_to_it = [
            found
            for found in self._candidates
            if (found.tree.leaves > 1 or found.tree.slopes is not None)
            and tunable_count(found.tree) <= MAX_PARAMETERS
            and not (
                passes and (found.tree.leaves >= best.tree.leaves or found.grade.kept < _HALFWAY)
            )
        ]
        chosen = max(
            open_to_it, key=lambda found: (found.grade.score, found.tree.leaves), default=None
        )
        return chosen.tree if chosen else None

    def _graded(self, tree: Tree, practice: float | None) -> Candidate:
        baselines = self._baselines
        leading = max((found.grade.kept for found in self._candidates), default=0)
        if (
            practice is not None
            and baselines.kept(practice) < min(self._settings.keep, 100) - _WITHIN_REACH
            and (baselines.kept(practice) < _HALFWAY or baselines.kept(practice) < leading)
        ):
            return Candidate(tree, RelativeScore(practice, 0, baselines.kept(practice), 0))
        return Candidate(tree, baselines.grade(returns_of(tree, baselines.seeds, no_progress, "")))


def _leaves(count: int) -> str:
    return "1 leaf" if count == 1 else f"{count} leaves"
