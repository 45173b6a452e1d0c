"""A model, as the page needs it."""

import numpy as np

from graybox.envs.actions import action_labels
from graybox.envs.spec import Array
from graybox.envs.views import FeatureView, PixelView
from graybox.pipeline.registry import Summary
from graybox.play.policy import Floats, Policy
from graybox.trees.rules import spell_leaf, spell_question
from graybox.trees.tree import Tree
from graybox.web.messages import Model, Pixels, Question, Rules, Screen, TreeArrays
from graybox.web.state_space import state_view


def describe(policy: Policy, summary: Summary, frame: Array, replay: str | None) -> Model:
    view = state_view(policy)
    return Model(
        summary=summary,
        mode=policy.mode,
        score_kind=policy.score_kind,
        actions=action_labels(policy.env),
        bounds=policy.env.bounds,
        features=view.features(policy.env) if isinstance(view, FeatureView) else (),
        pixels=_pixels(view, frame) if isinstance(view, PixelView) else None,
        tree=_arrays(policy) if isinstance(policy, Tree) else None,
        replay=replay,
    )


def _pixels(view: PixelView, frame: Array) -> Pixels:
    height, width, _ = frame.shape
    return Pixels(Screen(width, height, *view.screen_rows(height)), view.planes, view.shape)


def _arrays(tree: Tree) -> TreeArrays:
    def packed(array: Floats) -> bytes:
        return array.astype("<f4").tobytes()

    return TreeArrays(
        children=tree.shape.children.tolist(),
        weights=packed(tree.weights),
        bias=tree.bias.tolist(),
        values=tree.values.tolist(),
        centre=packed(tree.centre),
        spread=packed(tree.spread),
        rules=_rules(tree) if tree.features else None,
    )


def _rules(tree: Tree) -> Rules:
    usual = np.linalg.norm(tree.weights * tree.spread, axis=1)
    if tree.examples:
        usual = (tree.examples.observations @ tree.weights.T).std(axis=0)
    numbers = zip((0 - tree.bias).tolist(), tree.sharpness.tolist(), usual.tolist(), strict=True)
    return Rules(
        questions=[Question(spell_question(tree, node), *own) for node, own in enumerate(numbers)],
        leaves=[spell_leaf(tree, leaf) for leaf in range(tree.leaves)],
        slopes=None if tree.slopes is None else tree.slopes.tolist(),
    )
