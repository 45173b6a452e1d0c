"""The search on named features: imitate the oracle at growing sizes, refine, and then shorten."""

from dataclasses import replace
from functools import partial
from itertools import islice
from math import inf
from typing import Any

from msgspec import structs

from graybox.analysis.enough_games import enough_games
from graybox.analysis.relative_score import RelativeScore
from graybox.envs.episode_starts import Purpose, training_starts
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.improve.cma_es import MAX_PARAMETERS, Refiner, tunable_count
from graybox.fitters.improve.dagger import Round, best_round, dagger
from graybox.fitters.improve.feature_rounds import FeatureRounds
from graybox.fitters.resolve_settings import resolve_settings
from graybox.fitters.samples import Samples, scratch_samples
from graybox.fitters.shaping.limits import TreeLimits
from graybox.fitters.shaping.shortening import Shortener
from graybox.fitters.shared_settings import FitterSettings
from graybox.fitters.types.cart import Cart
from graybox.fitters.types.oblique import Oblique
from graybox.pipeline.explain.candidates import (
    Candidate,
    is_discrete_world,
    leaf_counts,
    typed_by_form,
    winner,
    within_numbers,
)
from graybox.pipeline.explain.fewer_numbers import FewerNumbers
from graybox.pipeline.explain.selection_games import SelectionGames
from graybox.play.policy import Policy
from graybox.progress import Progress, no_progress
from graybox.prose import counted
from graybox.settings.verbs import ExplainSettings
from graybox.trees.complexity import has_plain_questions, numbers_of
from graybox.trees.pruning import without_dead_branches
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
_SHORTENING_SHARE = 0.35
"""The search for fewer numbers may play this share of the steps that it took to get so far."""
_FAST_SHORTENING_STEPS = 400_000
"""A fast `EnvBatch` may play these besides, as its steps are a small part of the search's time."""
_TUNING_STEPS = 100_000


class FeatureSearch:
    def __init__(
        self, oracle: Policy, view: View, settings: ExplainSettings, progress: Progress
    ) -> None:
        self._oracle, self._view, self._settings, self._progress = oracle, view, settings, progress
        self._limits = TreeLimits.of(settings, oracle.env, view)
        self._round_player = FeatureRounds(oracle, view, settings.seed)
        self._batch = self._round_player.env_batch
        self._effort = settings.effort * oracle.env.pace
        self._asks_one_thing = is_discrete_world(view, oracle.env)
        self._refines = settings.refine and not self._asks_one_thing
        games = min(
            max(round(self._effort * _SELECTION_STEPS / self._round_player.game_length), 10), 200
        )
        games = enough_games(oracle, games, settings.effort)
        starts = training_starts(settings.seed, Purpose.SELECTION, scrambled=False)
        seeds = [start.seed for start in islice(starts, games)]
        self._games = SelectionGames(oracle, view, self._batch, seeds, progress)
        self._baselines = self._games.baselines
        self._max_leaves = settings.max_leaves
        self._candidates: list[Candidate] = []
        self._refinings = 0
        self._fewer = FewerNumbers(self._candidates, settings, self._scored, self._shortener)

    def run(self) -> list[Candidate]:
        """Run the search, and return every tree that it tried and that is within the limits."""
        with scratch_samples(self._oracle.env, self._view, self._oracle.score_kind) as recorded:
            recorded.limits = self._limits
            self._round_player.add_oracle_play(recorded)
            untried = self._imitate_at_growing_sizes(recorded)
            self._retry_at_largest_size(recorded)
            if self._refines:
                self._refine(recorded)
            allowance = _SHORTENING_SHARE * self._batch.steps
            allowance += self._steps(_FAST_SHORTENING_STEPS) * (self._batch.speed > 1)
            self._bring_within_limit(recorded)
            last_step = self._batch.steps + allowance
            self._try_plain_trees(recorded, untried)
            self._shorten(recorded, last_step)
            examples = recorded.examples(len(recorded))
            return [
                replace(candidate, tree=replace(candidate.tree, examples=examples))
                for candidate in within_numbers(self._candidates, self._settings.max_numbers)
            ]

    def _imitate_at_growing_sizes(self, recorded: Samples) -> list[int]:
        """Stop at the first tree that passes, and return the sizes that are left."""
        smaller, sizes = None, leaf_counts(self._max_leaves)
        for done, leaves in enumerate(sizes, 1):
            # CART goes first: where it is enough, its rules are the easiest to read.
            tries = [(Cart.name, 1), (Oblique.name, self._rounds)][: 1 + (leaves > 1)]
            if self._asks_one_thing:
                tries = [(Cart.name, self._rounds if leaves > 1 else 1)]
            for tree_type, rounds in tries:
                request = self._request(tree_type, leaves, rounds)
                candidate = self._imitate(recorded, request, smaller, tree_type)
                if self._is_done:
                    return sizes[done:]
            smaller = candidate.tree
        return []

    def _try_plain_trees(self, recorded: Samples, sizes: list[int]) -> None:
        """Go on with plain thresholds until they pass too, as a reader may well prefer them."""
        keep = self._settings.keep

        def plain() -> list[Candidate]:
            return [c for c in self._candidates if has_plain_questions(c.tree)]

        for leaves in sizes:
            if not any(candidate.passes(keep) for candidate in plain()):
                self._imitate(recorded, self._request(Cart.name, leaves, 1), None, Cart.name)
        if self._batch.speed > 1 and not any(candidate.passes(keep) for candidate in plain()):
            self._tune(recorded, [c.tree for c in plain() if c.relative.kept >= _HALFWAY])

    def _request(self, tree_type: str, leaves: int, rounds: int) -> FitRequest:
        typed = {"max_leaves": leaves, "rounds": rounds, "seed": self._settings.seed}
        return FitRequest(tree_type, typed)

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
            samples.limits = self._limits
            samples.add(recorded.observations(), recorded.scores(), recorded.legal())
            fitter = request.fitter(samples, settings)
            # A required rule's questions may have made it the larger.
            if smaller and smaller.leaves <= settings.max_leaves:
                fitter.begin_from(smaller)
            for result in dagger(fitter, self._round_player, no_progress):
                self._progress(task, len(played), rounds + 1)
                played.append(result)
        best = best_round(played)
        candidate = self._scored(typed_by_form(best.tree, refined=False), best.score)
        self._progress(task, rounds + 1, rounds + 1, f"score {candidate.relative.score:.1f}")
        self._candidates.append(candidate)
        return candidate

    def _refine(self, recorded: Samples) -> None:
        """Refine the best tree if none passes, and then smaller trees for as long as they pass."""
        keep, steps = self._settings.keep, _REFINING_STEPS
        can_search_from_scratch = self._batch.speed > 1 and self._max_leaves > 1
        is_hopeless = (
            can_search_from_scratch and winner(self._candidates, keep).relative.kept < _HALFWAY
        )
        while not is_hopeless and (start := self._next_to_refine()):
            report = partial(self._progress, f"Refining {_leaves(start.leaves)}")
            refined = self._refiner(recorded, steps).refine(start, report)
            if refined is start or not self._add(refined).passes(keep):
                break
            steps //= 2
        best = winner(self._candidates, keep)
        # Far from the goal, a tree that plays well but unlike the oracle is better than none.
        if best.relative.kept < keep - _NEAR and can_search_from_scratch:
            report = partial(self._progress, "Searching from scratch")
            leaves = min(self._max_leaves, max(best.tree.leaves, _FROM_SCRATCH_LEAVES))
            refiner = self._refiner(recorded, _FROM_SCRATCH_STEPS, may_drift=True)
            self._add(refiner.search_from_scratch(best.tree, leaves, report))

    def _bring_within_limit(self, recorded: Samples) -> None:
        """Shorten the best tree to `max_numbers`, and if it then falls short, refine it again."""
        if not (most := self._settings.max_numbers):
            return

        def leader(trees: list[Tree]) -> Tree:
            return self._refiner(recorded, _TUNING_STEPS).leader(trees)

        cut = self._fewer.bring_within_limit(leader, lambda c: self._tune(recorded, [c.tree]) or c)
        if self._refines and not (best := self._fewer.best).passes(self._settings.keep):
            starts = [best.tree, cut.tree, *self._shortener(best.tree).with_other_features()]
            starts = [tree for tree in dict.fromkeys(starts) if numbers_of(tree) <= most]
            self._tune(recorded, starts, _REFINING_STEPS)

    def _shorten(self, recorded: Samples, last_step: float) -> None:
        """Drop numbers while the score holds, and win it back by tuning while there are steps."""
        self._fewer.descend()
        while self._refines and self._batch.steps + self._steps(_TUNING_STEPS) <= last_step:
            tuned = self._tune(recorded, self._shorter_starts(self._fewer.best))
            if tuned is not self._fewer.best:
                break
            self._fewer.descend()
        self._fewer.round()
        best = self._fewer.best
        note = f"{counted(best.numbers, 'number', 'numbers')}, score {best.relative.score:.1f}"
        self._progress("Shortening", 1, 1, note)

    def _shorter_starts(self, best: Candidate) -> list[Tree]:
        """Return the trees one cut shorter than the best, and the best shorter one so far."""
        trees = self._shortener(best.tree).neighbours(best.tree)
        shorter = [c for c in self._candidates if c.numbers < best.numbers]
        if rival := max(shorter, key=lambda candidate: candidate.relative.score, default=None):
            trees.append(rival.tree)
        return trees

    def _tune(
        self, recorded: Samples, starts: list[Tree], steps: int = _TUNING_STEPS
    ) -> Candidate | None:
        """Tune the most promising of these trees, and add it to the candidates."""
        starts = [tree for tree in starts if _is_tunable(tree)]
        if not (starts and self._refines):
            return None
        size = counted(max(map(numbers_of, starts)), "number", "numbers")
        report = partial(self._progress, f"Refining {size}")
        return self._add(self._refiner(recorded, steps).refine_best(starts, report))

    def _shortener(self, tree: Tree) -> Shortener:
        self._progress("Shortening", 0, 1)
        return Shortener(tree, *self._games.states_met(tree), self._limits)

    def _refiner(self, recorded: Samples, steps: int, *, may_drift: bool = False) -> Refiner:
        gain = abs(self._baselines.oracle_score - self._baselines.random_score)
        # Each run gets other games, so that no tree is tuned twice to the luck of the same ones.
        settings = FitterSettings(weigh=False, seed=self._settings.seed + 1_000 * self._refinings)
        self._refinings += 1
        penalty = 0 if may_drift else _DRIFT_PENALTY * gain
        return Refiner(self._batch, recorded, settings, self._steps(steps), penalty)

    def _steps(self, usual: int) -> int:
        return max(1, round(self._effort * usual * self._batch.speed))

    def _add(self, tree: Tree) -> Candidate:
        tree = typed_by_form(without_dead_branches(tree), refined=tree.lineage.refined)
        self._candidates.append(self._scored(tree))
        return self._candidates[-1]

    def _next_to_refine(self) -> Tree | None:
        best = winner(self._candidates, self._settings.keep)
        passes = best.passes(self._settings.keep)
        refinable = [
            candidate
            for candidate in self._candidates
            if _is_tunable(candidate.tree)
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

    def _scored(self, tree: Tree, dagger_score: float | None = None) -> Candidate:
        """Score the tree on the selection games, unless its DAgger score already rules it out.

        A plain tree is measured against the other plain ones, since the best of them is shown.
        """
        is_plain = has_plain_questions(tree)
        rivals = (c for c in self._fewer.allowed if not is_plain or has_plain_questions(c.tree))
        leading = max((candidate.relative.kept for candidate in rivals), default=-inf)
        goal, agreement = min(self._settings.keep, 100), self._games.agreement(tree)
        if dagger_score is not None:
            kept = self._baselines.kept(dagger_score)
            if kept < goal - _WITHIN_REACH and kept < max(_HALFWAY, leading):
                return Candidate(tree, RelativeScore(dagger_score, 0, kept, 0), agreement)
        return Candidate(tree, self._games.score(tree, min(goal, leading) - _NEAR), agreement)


def _is_tunable(tree: Tree) -> bool:
    return (tree.leaves > 1 or tree.slopes is not None) and tunable_count(tree) <= MAX_PARAMETERS


def _leaves(count: int) -> str:
    return counted(count, "leaf", "leaves")
