"""The checker and the enforcer against dense sampling, on trees whose boundaries rules share."""

from itertools import product

import numpy as np
import pytest
from any_space import any_space
from gymnasium.spaces import flatten, flatten_space

from graybox.errors import GrayboxError
from graybox.trees.proof.check import check_rule
from graybox.trees.proof.enforce import Enforcer
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape
from graybox.views.feature_view import FeatureView

SIGNS = {">": np.greater, ">=": np.greater_equal, "<": np.less, "<=": np.less_equal, "=": np.equal}
# Every weight, threshold and sampled value is a multiple of 1/8, so floating point is exact.
WEIGHTS = [-2, -1, -0.5, 0.5, 1, 1, 1]
COUNT = 24
ONE_HOTS = {"box": [], "discrete": [slice(6)], "tuple": [slice(9), slice(9, 11)]}


def grid_of(sees):
    if sees == "box":
        return [np.array(point) for point in product(np.arange(-2, 2.1, 0.25), repeat=3)]
    if sees == "discrete":
        return list(range(-2, 4))
    shares = product(np.arange(0, 1.1, 0.125), repeat=2)
    return list(product(range(9), range(2), map(np.array, shares)))


class World:
    def __init__(self, sees, does, masked):
        self.env = env = any_space(sees, does, masked)
        self.view = FeatureView(env.observation_space.shape[0]).readable(env)
        self.features, self.space = self.view.features(env), env.action_space
        own = env.build().observation_space
        self.states = self.view.decode(np.array([flatten(own, o) for o in grid_of(sees)], float))
        choices = [range(count) for count in self.space.groups]
        self.actions = (
            np.array(list(product(*choices))).reshape(-1, *self.space.shape or [1])
            if choices
            else None
        )
        self.masks = [None]
        if masked:
            every = (np.array(bits) for bits in product([True, False], repeat=self.space.size))
            self.masks = [m for m in every if all(m[span].any() for span in self.space.spans)]

    def question(self, rng):
        weights = np.zeros(len(self.features))
        used = rng.choice(len(weights), rng.choice([1, 1, 2, 3]), replace=False)
        weights[used] = rng.choice(WEIGHTS, len(used))
        return weights, float(rng.choice(self.states @ weights))

    def tree(self, rng, linear):
        shape, size = TreeShape.full(int(rng.integers(4))), len(self.features)
        asked = [self.question(rng) for _ in range(shape.inner)]
        outputs = (shape.leaves, self.space.size)
        slopes = rng.choice([0, 0, 0.5, -1, 1], (*outputs, size)) if linear else None
        return Tree(
            self.env,
            self.view,
            shape,
            weights=np.array([weights for weights, _ in asked]).reshape(-1, size),
            bias=np.array([-threshold for _, threshold in asked]),
            sharpness=np.ones(shape.inner),
            values=rng.integers(-2, 3, outputs) / 2,
            slopes=slopes,
            centre=np.zeros(size),
            spread=np.ones(size),
        )

    def test(self, rng, tree):
        """Return a test as text and as a function. Most lie on one of the tree's own boundaries."""
        flags = [at for at, own in enumerate(self.features) if own.group]
        if flags and rng.random() < 0.25:
            flag, denied = self.features[at := rng.choice(flags)], rng.random() < 0.5
            text = f"{flag.group} is {'not ' * denied}{flag.label}"
            return text, lambda states: (states[:, at] == 1) != denied
        weights, threshold = self.question(rng)
        if tree.shape.inner and rng.random() < 0.7:
            node = rng.integers(tree.shape.inner)
            weights, threshold = tree.weights[node], -tree.bias[node]
        sign = rng.choice(list(SIGNS), p=[0.23, 0.23, 0.23, 0.23, 0.08])
        terms = [f"{weights[at]} * {self.features[at].term}" for at in np.flatnonzero(weights)]
        return f"{' + '.join(terms)} {sign} {threshold}", lambda x: SIGNS[sign](
            x @ weights, threshold
        )

    def claim(self, rng):
        """Return a claim as text, and a function that tells which actions keep it."""
        if self.actions is None:
            sign, limit = rng.choice(list(SIGNS)[:4]), rng.choice([-1, -0.5, 0, 0.5, 1])
            other = rng.choice([0, 0, 1, -0.5])
            text = f"control 0{f' + {other} * control 1' if other else ''} {sign} {limit}"
            return text, lambda actions: SIGNS[sign](actions @ [1, other], limit)
        picked, is_never = (
            rng.choice(self.space.size, rng.integers(1, 3), False),
            rng.random() < 0.6,
        )
        text = " or ".join(self.space.names[at] for at in picked)
        return (
            f"{'never' if is_never else 'always'} {text}",
            lambda actions: self.space.scores_of(actions)[:, picked].any(axis=1) != is_never,
        )

    def rule(self, rng, tree):
        """Return a rule as text, and a function that tells in which states a tree breaks it."""
        groups = [
            [self.test(rng, tree) for _ in range(rng.integers(1, 4))]
            for _ in range(rng.choice([1, 1, 2]))
        ]
        claim, is_kept_by = self.claim(rng)
        condition = " or ".join(" and ".join(text for text, _ in group) for group in groups)

        def broken(states, actions, mask):
            applies = np.any([np.all([f(states) for _, f in group], 0) for group in groups], 0)
            if mask is not None:
                every = self.actions.reshape(-1, *self.space.shape)
                legal = self.space.allows(every, np.tile(mask, (len(every), 1)))
                applies &= is_kept_by(every[legal]).any()
            return applies & ~is_kept_by(actions)

        return f"{claim} when {condition}", broken

    def play(self, tree):
        for mask in self.masks:
            legal = None if mask is None else np.tile(mask, (len(self.states), 1))
            yield tree.decide(self.states, [], legal).actions, mask


CASES = [
    (sees, does, masked, linear)
    for sees in ("box", "tuple", "discrete")
    for does, masked, linear in [
        ("start", False, False),
        ("discrete", True, False),
        ("discrete", True, True),
        ("multi", False, True),
        ("multi", True, False),
        ("box", False, True),
    ]
]


def cases_of(world, linear, count):
    rng = np.random.default_rng(0)
    while count:
        tree = world.tree(rng, linear)
        text, broken = world.rule(rng, tree)
        try:
            proof = check_rule(tree, text)
        except GrayboxError as error:
            # Two options may be all that a choice has.
            if "no move can keep" in str(error) or "every move keeps" in str(error):
                continue
            raise
        count -= 1
        yield tree, text, broken, proof


@pytest.mark.parametrize(("sees", "does", "masked", "linear"), CASES)
def test_a_proof_agrees_with_dense_sampling_and_its_counterexample_breaks_the_rule(
    sees, does, masked, linear
):
    world, verdicts = World(sees, does, masked), set()
    own_space = world.env.build().observation_space
    for tree, text, broken, proof in cases_of(world, linear, COUNT):
        verdicts.add(proof.holds)
        if proof.holds:
            for actions, mask in world.play(tree):
                assert not broken(world.states, actions, mask).any(), text
            continue
        observation, mask = np.array(proof.observation), proof.legal and np.array(proof.legal)
        state = world.view.decode(observation)
        assert state.tolist() == proof.state, text
        assert flatten_space(own_space).contains(observation.astype(flatten_space(own_space).dtype))
        assert all(observation[own].sum() == 1 for own in ONE_HOTS[sees])
        action = world.space.from_env(tree.predict(observation, action_masks=mask)[0])
        assert broken(state[None], np.array([action]), mask)[0], text
    assert verdicts == {True, False}


@pytest.mark.slow
@pytest.mark.parametrize(("sees", "does", "masked", "linear"), CASES[:6] + CASES[9:])
def test_an_enforced_tree_keeps_the_rule_and_changes_only_the_moves_that_broke_it(
    sees, does, masked, linear
):
    world, repaired = World(sees, does, masked), 0
    for tree, text, broken, proof in cases_of(world, linear, COUNT // 4):
        try:
            enforced = Enforcer(world.env, world.view, [text]).enforced(tree)
        except GrayboxError as error:
            # A control cannot pass its own bound.
            if does == "box" and "No action keeps" in str(error):
                continue
            raise
        repaired += not proof.holds
        assert enforced.lineage.requirements == (text,)
        assert check_rule(enforced, text).holds, text
        for (before, mask), (after, _) in zip(world.play(tree), world.play(enforced), strict=True):
            assert not broken(world.states, after, mask).any(), text
            if not masked:
                kept = ~broken(world.states, before, mask)
                assert np.array_equal(before[kept], after[kept]), text
    assert repaired
