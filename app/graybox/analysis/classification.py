"""A model's answers on labelled images, and how good they are."""

import numpy as np
from msgspec import Struct

from graybox.play.policy import Decisions, Policy
from graybox.spaces.arrays import Array

_BLOCK = 500


class ClassScore(Struct, frozen=True):
    name: str
    precision: float
    """0 for a class that is never the answer."""
    recall: float
    f1: float
    images: int


class Classification(Struct, frozen=True):
    """Shares run from 0 to 1. Precision, recall and F1 are means over the classes that occur."""

    mode: str
    images: int
    accuracy: float
    precision: float
    recall: float
    f1: float
    classes: list[ClassScore]
    confusion: list[list[int]]
    """A row for each label, and a column for each answer."""


def decide_all(policy: Policy, images: Array, seed: int = 0) -> Decisions:
    """Image `i` draws from the seed `seed + i`, as game `i` does."""
    observations, blocks = images[:, None], []
    for first in range(0, len(images), _BLOCK):
        block = observations[first : first + _BLOCK]
        rngs = [np.random.default_rng(seed + first + row) for row in range(len(block))]
        decided = policy.decide(block, rngs)
        blocks.append((decided.actions, decided.scores))
    return Decisions(*map(np.concatenate, zip(*blocks, strict=True)))


def classify(policy: Policy, images: Array, labels: Array, seed: int = 0) -> Classification:
    names = policy.env.action_space.names
    confusion = np.zeros((len(names), len(names)), np.int64)
    np.add.at(confusion, (labels, decide_all(policy, images, seed).actions), 1)
    right, labelled, answered = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    shares = right / np.maximum([answered, labelled, (answered + labelled) / 2], 0.5)
    precision, recall, f1 = shares[:, labelled + answered > 0].mean(axis=1).tolist()
    return Classification(
        policy.mode,
        len(labels),
        float(right.sum() / len(labels)),
        precision,
        recall,
        f1,
        classes=list(map(ClassScore, names, *shares.tolist(), labelled.tolist())),
        confusion=confusion.tolist(),
    )
