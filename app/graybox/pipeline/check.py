"""Check a tree against rules, with counterexamples from its own games where it meets any."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from msgspec import Struct

from graybox.envs.episode_starts import Start
from graybox.errors import GrayboxError
from graybox.play.policy import Policy
from graybox.play.rollout import play
from graybox.spaces.arrays import stack_legal
from graybox.trees.proof.check import Checker, Proof, SeenStates
from graybox.trees.tree import Tree

_GAMES, _MOST_STEPS = 100, 10_000


class Findings(Struct, frozen=True):
    """These are the proofs of several rules. As a truth value, they say whether all hold."""

    holds: bool
    counterexample: dict[str, float | str] | None
    """That of the first rule that is broken."""
    proofs: list[Proof]

    @staticmethod
    def of(proofs: list[Proof]) -> "Findings":
        first = min(proofs, key=lambda proof: proof.holds)
        return Findings(first.holds, first.counterexample, proofs)

    def __bool__(self) -> bool:
        return self.holds


def checkable(model: Policy) -> Tree:
    if not isinstance(model, Tree):
        raise GrayboxError("Only a tree can be checked. `explain` makes one from an oracle.")
    return model


def check_tree(tree: Tree, rules: Sequence[str] = ()) -> list[Proof]:
    """Check these rules or, if there are none, those that stay with the tree."""
    checker = Checker(tree, rules or tree.lineage.rules)
    if not checker.requirements:
        raise GrayboxError(
            'This tree has no rules of its own. State one, such as "never MOVE when FEATURE > 0".'
        )
    return checker.proofs(_own_play(tree.in_mode("hard")) if tree.env.can_play else None)


def _own_play(tree: Tree) -> SeenStates:
    moves = islice(play(tree, map(Start, range(_GAMES)), emulators=1), _MOST_STEPS)
    rows = [
        (move.observations[0], move.legal, (move.episode.start.seed, move.episode.length - 1))
        for move in moves
    ]
    states, legal, moments = zip(*rows, strict=True)
    return SeenStates(np.stack(states), stack_legal(legal), moments)
