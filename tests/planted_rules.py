"""Trees on objects whose rules are written out, for tests that need to know what a tree asks."""

import numpy as np

from graybox.envs.resolving import resolve_env
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape
from graybox.views.found_objects import object_view


def rule_list(game, rules, otherwise):
    """The first rule of (terms, threshold, action) whose sum lies above its threshold decides."""
    env = resolve_env(f"ALE/{game}-v5")
    view = object_view(env)
    names = [feature.name for feature in view.features(env)]
    weights, inner = np.zeros((len(rules), len(names))), len(rules)
    for row, (terms, _, _) in zip(weights, rules, strict=True):
        row[list(map(names.index, terms))] = list(terms.values())
    children = [
        [node + 1 if node + 1 < inner else 2 * inner, inner + node] for node in range(inner)
    ]
    actions = [*(action for _, _, action in rules), otherwise]
    return Tree(
        env,
        view,
        TreeShape(np.array(children)),
        weights=weights,
        bias=np.array([-float(threshold) for _, threshold, _ in rules]),
        sharpness=np.ones(inner),
        values=8 * np.eye(env.action_space.size)[list(map(env.action_space.names.index, actions))],
        centre=np.zeros(len(names)),
        spread=np.ones(len(names)),
    )


def ball_catcher():
    aim = {"ball landing": 1, "last move x": -6}
    return rule_list("Breakout", [(aim, 8, "RIGHT"), (aim, -8, "NOOP")], "LEFT")


def ball_chaser():
    """It does not look ahead, so its games are short."""
    return rule_list(
        "Breakout", [({"ball dx": 1}, 4, "RIGHT"), ({"ball dx": 1}, -4, "NOOP")], "LEFT"
    )


def dot_eater():
    rules = [
        ({"ghost distance": -1}, -12, "UPLEFT"),
        ({"dot path x": 1}, 4, "RIGHT"),
        ({"dot path x": -1}, 4, "LEFT"),
        ({"dot path y": 1}, 0, "DOWN"),
    ]
    return rule_list("MsPacman", rules, "UP")
