"""Print the manual's tables of ANT against SDT: compare_trees.py DATASET SEEDS [GAMES].

DATASET is a stored set of images, scored by test accuracy, or a recording, scored on GAMES games.
"""

import sys
from dataclasses import replace
from statistics import fmean, stdev
from typing import Any

import graybox
from graybox.store.storage import Storage
from graybox.trees.complexity import complexity_of
from graybox.trees.tree import MODES, Tree

Trees = list[tuple[str, str, dict[str, Any]]]

ON_IMAGES: Trees = [
    *((f"SDT, depth {depth}", "sdt", {"depth": depth}) for depth in (2, 4, 5, 7)),
    *((f"ANT, {leaves} leaves", "ant", {"max_leaves": leaves}) for leaves in (1, 4, 16)),
    ("ANT, 16 leaves, SRDS", "ant", {"max_leaves": 16, "srds": True}),
]
ON_PLAY: Trees = [
    *((f"SDT, depth {depth}", "sdt", {"depth": depth, "rounds": 0}) for depth in (2, 4)),
    *((f"ANT, {leaves} leaves", "ant", {"max_leaves": leaves, "rounds": 0}) for leaves in (1, 4)),
    ("ANT, 4 leaves, SRDS", "ant", {"max_leaves": 4, "srds": True, "rounds": 0}),
]


def tossing_coins(tree: Tree) -> Tree:
    """What is left of the score without the questions shows how much they matter."""
    return replace(tree, sharpness=0 * tree.sharpness, mode="hard-stochastic")


def main(dataset: str, seeds: int, games: int = 100) -> None:
    is_images = bool(Storage().resolve(dataset).card.env.test_image_size)

    def score(tree: Tree) -> float:
        result = graybox.evaluate(tree, episodes=games)
        return float(100 * result.accuracy if is_images else result.mean)

    print(f"| Tree | Φ | Parameters | {' | '.join(MODES)} | coins |")
    for title, tree_type, settings in ON_IMAGES if is_images else ON_PLAY:
        trees = [graybox.distill(dataset, tree_type, seed=s, **settings) for s in range(seeds)]
        sizes = list(map(complexity_of, trees))
        columns = [[tree.in_mode(mode) for tree in trees] for mode in MODES]
        scores = [
            list(map(score, column)) for column in [*columns, list(map(tossing_coins, trees))]
        ]
        cells = [f"{fmean(column):,.{1 if is_images else 0}f}" for column in scores]
        cells[0] += f" ± {stdev(scores[0]):.{1 if is_images else 0}f}"
        phi, parameters = fmean(s.phi_mean for s in sizes), fmean(s.parameters for s in sizes)
        print(f"| {title} | {phi:.1f} | {parameters:,.0f} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
