"""The search on named features: copy the oracle at growing sizes, then refine what falls short."""

from dataclasses import replace
from functools import partial
from itertools import islice

from msgspec import structs

from graybox.analysis.exam import Exam, Grade
from graybox.analysis.scoring import returns_of
from graybox.envs.starts import Purpose, training_starts
from graybox.envs.views import FeatureView
from graybox.fitters.dagger import best_round, dagger
from graybox.fitters.feature_arena import FeatureArena
from graybox.fitters.refining import MAX_PARAMETERS, Refiner, parameters_of
from graybox.fitters.samples import Samples
from graybox.fitters.table import Units
from graybox.pipeline.explain.curve import Contender, ladder, winner
from graybox.pipeline.fitting import make_fitter, resolved, scratch_samples, with_examples
from graybox.play.policy import Policy
from graybox.progress import Progress, quietly
from graybox.settings.verbs import DistillSettings, ExplainSettings
from graybox.trees.lineage import Lineage
from graybox.trees.tree import Tree

_ROUND_STEPS = 3_000
_EXAM_STEPS = 25_000
_REFINING_STEPS = 300_000
_FAST_REFINING_STEPS = 200_000_000
_WITHIN_REACH = 8
"""A tree that practises more percentage points than this below the goal takes no exam."""


class FeatureSearch:
    def __init__(
        self, oracle: Policy, view: FeatureView, settings: ExplainSettings, progress: Progress
    ) -> None:
        self._oracle, self._view, self._settings, self._progress = oracle, view, settings, progress
        self._arena = FeatureArena(oracle, view, settings.seed)
        games = min(max(round(settings.effort * _EXAM_STEPS / self._arena.game_length), 10), 200)
        starts = training_starts(settings.seed, Purpose.EXAM, scrambled=False)
        self._exam = Exam(oracle, [start.seed for start in islice(starts, games)], progress)
        self._contenders: list[Contender] = []

    def run(self) -> list[Contender]:
        with scratch_samples(self._oracle.env, self._view, self._oracle.score_kind) as recorded:
            self._arena.add_oracle_play(recorded)
            self._copy_at_growing_sizes(recorded)
            if self._settings.refine:
                self._refine(Units.of(recorded.env, self._view, recorded.observations()))
            return [
                replace(found, tree=with_examples(found.tree, recorded, len(recorded)))
                for found in self._contenders
            ]

    def _copy_at_growing_sizes(self, recorded: Samples) -> None:
        smaller = None
        for leaves in ladder(self._settings.max_leaves or 8):
            # CART goes first: where it is enough, its rules are the easiest to read.
            for tree_type in ("cart", "oblique") if leaves > 1 else ("cart",):
                found = self._copied(recorded, tree_type, leaves, smaller)
                self._contenders.append(found)
                if found.passes(self._settings.keep):
                    return
            smaller = found.tree

    def _copied(
        self, recorded: Samples, tree_type: str, leaves: int, smaller: Tree | None
    ) -> Contender:
        env, steps = recorded.env, max(1, round(self._settings.effort * _ROUND_STEPS))
        # Many features need more corrections than few; a lone constant leaf needs none.
        rounds = 1 if tree_type == "cart" else 3 if len(env.features) <= 8 else 8
        asked = DistillSettings(
            max_leaves=leaves, rounds=rounds, round_steps=steps, seed=self._settings.seed
        )
        settings = resolved(asked, tree_type, env)
        task, played = f"{tree_type}, {_leaves(leaves)}", []
        with scratch_samples(env, self._view, self._oracle.score_kind) as samples:
            samples.add(recorded.observations(), recorded.scores())
            fitter = make_fitter(tree_type, samples, settings, smaller)
            for result in dagger(fitter, samples, self._arena, settings, quietly):
                self._progress(task, len(played), rounds + 1)
                played.append(result)
        best = best_round(played)
        found = self._graded(replace(best.tree, lineage=Lineage(tree_type)), best.score)
        self._progress(task, rounds + 1, rounds + 1, f"score {found.grade.score:.1f}")
        return found

    def _refine(self, units: Units) -> None:
        """If none passes, the best is refined. Then smaller ones are, for as long as they pass."""
        keep, fleet = self._settings.keep, self._arena.fleet
        steps = self._settings.effort * (_FAST_REFINING_STEPS if fleet.is_fast else _REFINING_STEPS)
        while start := self._next_to_refine():
            task = f"Refining {_leaves(start.leaves)}"
            refiner = Refiner(fleet, units, max(1, round(steps)), self._settings.seed)
            tree = refiner.refine(start, partial(self._progress, task))
            tree = replace(tree, lineage=structs.replace(tree.lineage, type="oblique"))
            found = self._graded(tree, None) if tree.lineage.refined else None
            self._contenders += [found] if found else []
            if not (found and found.passes(keep)) or fleet.is_fast:
                return
            steps /= 2

    def _next_to_refine(self) -> Tree | None:
        best = winner(self._contenders, self._settings.keep)
        passes = best.passes(self._settings.keep)
        open_to_it = [
            found
            for found in self._contenders
            if (found.tree.leaves > 1 or found.tree.slopes is not None)
            and parameters_of(found.tree) <= MAX_PARAMETERS
            and not (passes and (found.tree.leaves >= best.tree.leaves or found.grade.kept < 50))
        ]
        chosen = max(
            open_to_it, key=lambda found: (found.grade.score, found.tree.leaves), default=None
        )
        return chosen and chosen.tree

    def _graded(self, tree: Tree, practice: float | None) -> Contender:
        exam = self._exam
        leading = max((found.grade.kept for found in self._contenders), default=0)
        if (
            practice is not None
            and exam.kept(practice) < min(self._settings.keep, 100) - _WITHIN_REACH
            and (exam.kept(practice) < 50 or exam.kept(practice) < leading)
        ):
            return Contender(tree, Grade(practice, 0, exam.kept(practice), 0))
        return Contender(tree, exam.grade(returns_of(tree, exam.seeds, quietly, "")))


def _leaves(count: int) -> str:
    return "1 leaf" if count == 1 else f"{count} leaves"
