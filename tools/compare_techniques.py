"""Print the manual's table of techniques: compare_techniques.py DATASET GAMES [TITLE ...].

Each row changes one thing about the first. Its games are not those that score the gallery.
"""

import sys
from typing import Any

import numpy as np

import graybox
from graybox.analysis.scoring import standard_error
from graybox.trees.complexity import numbers_of
from graybox.trees.tree import Tree

FIRST_SEED = 1_000
BASE: dict[str, Any] = {"type": "ant", "max_leaves": 4, "view": "gray-motion-follow", "rounds": 0}
CHANGES: dict[str, dict[str, Any]] = {
    "Base": {},
    "Not following the player": {"view": "gray-motion"},
    "Nor seeing motion": {"view": "gray"},
    "Binary, with the score bar": {"view": "thesis"},
    "Colour": {"view": "colour-motion-follow"},
    "Brighter and darker apart": {"view": "gray-changes-follow"},
    "Shapes": {"view": "shapes-motion-follow"},
    "Twin actions not merged": {"merge": False},
    "States not weighed": {"weigh": False},
    "3 DAgger rounds": {"rounds": 3, "round_steps": 15_000},
    "Growing where the loss is": {"grow": "loss"},
    "Constant leaves, 32 at most": {"type": "sdt", "max_leaves": 32},
    "Policy gradient": {"refine": 100_000},
    "No penalties on the maps": {"smoothness": 0, "sparsity": 0},
    "Ten times the smoothness": {"smoothness": 10},
    "Ten times the sparsity": {"sparsity": 10},
}


def readability(tree: Tree) -> tuple[float, float]:
    """Of the questions' maps: how alike neighbours are, and the share of the strongest tenth."""
    maps = tree.weights.reshape(-1, *tree.view.shape)
    maps = maps / np.abs(maps).sum(axis=(1, 2, 3), keepdims=True)
    alike = np.corrcoef(maps[..., 1:].ravel(), maps[..., :-1].ravel())[0, 1]
    sizes = np.sort(np.abs(maps).reshape(len(maps), -1))
    return float(alike), float(sizes[:, -sizes.shape[1] // 10 :].sum(axis=1).mean())


def main(dataset: str, games: int, titles: list[str]) -> None:
    print("| Change | Leaves | Numbers | Score | Smooth | Focused |")
    for title in titles or CHANGES:
        tree = graybox.distill(dataset, **BASE | CHANGES[title])
        result = graybox.evaluate(tree, episodes=games, seed=FIRST_SEED)
        score = f"{result.mean:,.1f} ± {standard_error(result):.1f}"
        maps = "{:.2f} | {:.2f}".format(*readability(tree)) if tree.leaves > 1 else "|"
        print(f"| {title} | {tree.leaves} | {numbers_of(tree):,} | {score} | {maps} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
