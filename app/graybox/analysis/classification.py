"""A model's answers on labelled images, and how good they are."""

import numpy as np
from msgspec import Struct

from graybox.play.policy import Decisions, Policy
from graybox.spaces.arrays import Array

_BLOCK = 500


class ClassScore(Struct, frozen=True):
    name: str
    precision: float
    """The share of this class's predictions that are right. It is 0 if there are none."""
    recall: float
    f1: float
    images: int


class Classification(Struct, frozen=True):
    """A classification holds a model's scores on labelled images, as shares from 0 to 1.

    Precision, recall and F1 are means over the classes that occur.
    """

    mode: str
    images: int
    accuracy: float
    precision: float
    recall: float
    f1: float
    classes: list[ClassScore]
    confusion: list[list[int]]
    """The confusion matrix, with a row for each label and a column for each prediction."""


def decide_all(policy: Policy, images: Array, seed: int = 0) -> Decisions:
    """Return the policy's decisions on all images.

    The random draws for image `i` come from the seed `seed + i`, as those for game `i` do.
    """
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
    correct, labelled, predicted = (
        confusion.diagonal(),
        confusion.sum(axis=1),
        confusion.sum(axis=0),
    )
    shares = correct / np.maximum([predicted, labelled, (predicted + labelled) / 2], 0.5)
    precision, recall, f1 = shares[:, labelled + predicted > 0].mean(axis=1).tolist()
    return Classification(
        policy.mode,
        len(labels),
        float(correct.sum() / len(labels)),
        precision,
        recall,
        f1,
        classes=list(map(ClassScore, names, *shares.tolist(), labelled.tolist())),
        confusion=confusion.tolist(),
    )
