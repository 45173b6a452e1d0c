"""Short copies of an oracle on objects, and what its play says of the features."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from graybox.envs.episode_starts import Purpose, training_starts
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.improve.dagger import fit_once
from graybox.fitters.resolve_settings import resolve_settings
from graybox.fitters.rules.vocabulary import Vocabulary
from graybox.fitters.samples import Samples, scratch_samples
from graybox.fitters.shaping.limits import TreeLimits
from graybox.fitters.types.cart import Cart
from graybox.fitters.types.oblique import Oblique
from graybox.pipeline.explain.candidates import leaf_counts, too_few_numbers
from graybox.play.policy import Policy, decisions_of
from graybox.play.rollout import play
from graybox.progress import Progress, no_progress
from graybox.settings.verbs import MOST_OBJECT_NUMBERS, ExplainSettings
from graybox.settings.view_names import OBJECTS
from graybox.spaces.arrays import Array
from graybox.trees.complexity import has_plain_questions, numbers_of
from graybox.trees.tree import Tree
from graybox.views.object_view import ObjectView

_ORACLE_STEPS, _HELD_OUT_STEPS, _CORRECTED_STEPS = 12_000, 4_000, 3_000
_FEWEST_STEPS = 300
_EMULATORS, _BATCH = 4, 250
_STATES_FOR_THE_SEARCH = 6_000
_WORTH_MORE_NUMBERS = 1.0
"""A larger copy must agree in this many more of a hundred moves."""
_COPIES_TO_PLAY = 3


@dataclass(frozen=True)
class Copies:
    trees: list[Tree]
    vocabulary: Vocabulary
    held_out_states: Array
    held_out_actions: Array
    """This field and the one before are the oracle's play in games that no tree was fitted to."""
    commonest_agreement: float

    def agreement(self, tree: Tree) -> float:
        """Return the percentage of the oracle's held-out moves that a tree makes too."""
        actions = decisions_of(tree, self.held_out_states).actions
        return tree.env.action_space.agreement(actions, self.held_out_actions)

    def most_faithful_by_size(self) -> list[Tree]:
        """Return the last few copies that each agree clearly better than all smaller ones.

        The best plain copy is always among them.
        """
        front, best = [], -_WORTH_MORE_NUMBERS
        for tree in sorted(self.trees, key=numbers_of):
            if (agreement := self.agreement(tree)) >= best + _WORTH_MORE_NUMBERS:
                front.append(tree)
                best = agreement
        plain = [tree for tree in front if has_plain_questions(tree)]
        return list(dict.fromkeys([*plain[-1:], *front[-_COPIES_TO_PLAY:]]))


def copy_oracle(
    oracle: Policy,
    view: ObjectView,
    limits: TreeLimits,
    settings: ExplainSettings,
    progress: Progress,
) -> Copies:
    """Fit trees of growing size to the oracle's play, and to its corrections of a copy's play."""
    env, starts = oracle.env, training_starts(settings.seed, Purpose.RECORDING, scrambled=True)

    def watch(player: Policy, steps: int, task: str) -> Iterator[tuple[Array, Array]]:
        """Yield batches of observations, each with the oracle's scores."""
        steps = max(_FEWEST_STEPS, round(settings.effort * steps))
        emulators = min(_EMULATORS, steps // _FEWEST_STEPS)
        moves = play(player, starts, [view] if player is oracle else [oracle.view], emulators)
        for done in range(0, steps, _BATCH):
            progress(task, done, steps)
            batch = list(islice(moves, _BATCH))
            own, other = map(np.stack, zip(*(move.observations for move in batch), strict=True))
            if player is oracle:
                yield other, np.stack([move.scores for move in batch])
            else:
                yield own, decisions_of(oracle, other).scores
        progress(task, steps, steps)

    with scratch_samples(env, view, oracle.score_kind) as samples:
        samples.limits = limits
        samples.merge_actions(canonical := env.action_space.canonical_actions())
        for batch in watch(oracle, _ORACLE_STEPS, "Watching the oracle"):
            samples.add(*batch)
        examples = samples.examples(len(samples))
        known = np.array(canonical)[samples.scores().argmax(axis=1)]
        for leaves in (2, settings.max_leaves):
            copy = _fit(samples, Cart.name, leaves, settings.seed)
            for batch in watch(copy, _CORRECTED_STEPS, f"Correcting a copy of {leaves} leaves"):
                samples.add(*batch)
        sizes = leaf_counts(settings.max_leaves)
        tries = [(leaves, Cart) for leaves in sizes] + [(leaves, Oblique) for leaves in sizes[1:4]]
        trees = []
        for done, (leaves, fitter) in enumerate(tries, 1):
            trees.append(_fit(samples, fitter.name, leaves, settings.seed))
            progress("Copying the oracle", done, len(tries))
        words = _vocabulary(view, samples, tuple(sorted(set(canonical))))
    held_out = zip(*watch(oracle, _HELD_OUT_STEPS, "Testing the copies"), strict=True)
    states, scores = map(np.concatenate, held_out)
    wanted = np.array(canonical)[scores.argmax(axis=1)]
    most = settings.max_numbers or MOST_OBJECT_NUMBERS
    if not (short := [replace(t, examples=examples) for t in trees if numbers_of(t) <= most]):
        raise too_few_numbers(min(map(numbers_of, trees)))
    return Copies(short, words, states, wanted, env.action_space.constant_agreement(known, wanted))


def _fit(samples: Samples, tree_type: str, leaves: int, seed: int) -> Tree:
    request = FitRequest(tree_type, {"view": OBJECTS, "max_leaves": leaves, "seed": seed})
    fitter = request.fitter(samples, resolve_settings(request, samples.env))
    return fit_once(fitter, partial(no_progress, ""))


def _vocabulary(view: ObjectView, samples: Samples, actions: tuple[int, ...]) -> Vocabulary:
    states = samples.observations()
    forest = ExtraTreesClassifier(20, max_leaf_nodes=32, max_features=0.5, random_state=0)
    forest.fit(states, samples.scores().argmax(axis=1), samples.importance(weigh=True))
    # What the oracle ignores may still matter to a rule that plays another way.
    varies = np.ptp(states, axis=0) > 0
    importance = np.sqrt(forest.feature_importances_) + 0.03 * varies + 1e-9
    importance[view.drawing_aids()] = 0
    some_states = states[:: max(1, len(states) // _STATES_FOR_THE_SEARCH)]
    return Vocabulary(view, some_states, importance / importance.sum(), actions)
