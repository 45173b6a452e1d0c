"""Checking a rule on 1,024 leaves, beside one bare call of HiGHS for each leaf."""

import sys
from dataclasses import replace
from time import perf_counter

import numpy as np
from scipy import optimize

import graybox
from graybox.spaces.arrays import Floats
from graybox.trees.nested import LeafNode, Node, QuestionNode, with_root
from graybox.trees.tree import Tree

DEPTH = 10
MOST_SECONDS = 10
RULE = "never Main engine when y > 0.5 or y speed + 0.5 * y > 0.25"


def hard_case(terms: int) -> Tree:
    """Return a tree that splits its states evenly, and whose last questions keep the rule.

    No branch can be ruled out early, so the proof must go to each leaf.
    """
    lander = graybox.load("gallery/lunarlander-tree")
    assert isinstance(lander, Tree)
    rng, (drift, _, fire, _) = np.random.default_rng(0), map(LeafNode, np.eye(4))
    y, y_speed = np.eye(8)[[1, 3]]

    def branch(states: Floats, depth: int) -> Node:
        if depth == DEPTH - 2:
            above = QuestionNode(np.eye(8)[0], 0, 1, drift, LeafNode(np.eye(4)[1]))
            below = QuestionNode(y_speed + 0.5 * y, -0.25, 1, fire, drift)
            return QuestionNode(y, -0.5, 1, below, above)
        weights = np.zeros(8)
        weights[rng.choice(6, min(terms, 6), replace=False)] = rng.normal(size=min(terms, 6))
        weights[6:] = rng.normal(size=2) * (terms > 6)
        sums = states @ weights.round(3)
        yes = sums > (threshold := round(float(np.median(sums)), 4))
        sides = (branch(states[rows], depth + 1) for rows in (~yes, yes))
        return QuestionNode(weights.round(3), -threshold, 1, *sides)

    return replace(with_root(lander, branch(rng.random((100_000, 8)), 0)), examples=None)


def bare_seconds(tree: Tree) -> float:
    """Return the time of one linear program for each leaf's path, which decides nothing exactly."""
    start, shape = perf_counter(), tree.shape
    for leaf in range(shape.inner, shape.nodes):
        sides = shape.turns[0, :, leaf] - shape.turns[1, :, leaf]
        path = np.flatnonzero(sides)
        rows, limits = sides[path, None] * tree.weights[path], -sides[path] * tree.bias[path]
        optimize.linprog(np.zeros(8), rows, limits, bounds=(-10, 10))
    return perf_counter() - start


def main() -> None:
    slowest = 0.0
    for terms in (1, 3, 8):
        tree = hard_case(terms)
        for rule in (RULE, RULE.replace("0.25", "0.2499")):
            start = perf_counter()
            holds = graybox.check(tree, rule).holds
            seconds = perf_counter() - start
            assert holds == (rule == RULE)
            slowest = max(slowest, seconds)
            print(
                f"{tree.leaves:,} leaves, {terms} terms a question, "
                f"{'holds' if holds else 'broken'}: {seconds:.1f} s, "
                f"{seconds / bare_seconds(tree):.2f} times the bare programs"
            )
    sys.exit(slowest > MOST_SECONDS)


if __name__ == "__main__":
    main()
