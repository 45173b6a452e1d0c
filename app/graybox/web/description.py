"""A model and its decisions, as the page needs them."""

from statistics import fmean

import numpy as np

from graybox.envs.actions import action_labels
from graybox.envs.spec import Array
from graybox.envs.views import FeatureView, ImageView, PixelView
from graybox.pipeline.registry import Summary
from graybox.play.policy import Decisions, Floats, Policy
from graybox.trees.complexity import phi
from graybox.trees.rules import spell_leaf, spell_question
from graybox.trees.tree import Trace, Tree
from graybox.web.messages import ImageSet, Model, Pixels, Question, Route, Rules, Screen, TreeArrays
from graybox.web.state_space import state_view


def describe(
    policy: Policy,
    summary: Summary,
    frame: Array,
    replay: str | None = None,
    images: ImageSet | None = None,
) -> Model:
    view = state_view(policy)
    return Model(
        summary=summary,
        mode=policy.mode,
        score_kind=policy.score_kind,
        actions=action_labels(policy.env),
        bounds=policy.env.bounds,
        features=view.features(policy.env) if isinstance(view, FeatureView) else (),
        pixels=None if isinstance(view, FeatureView) else _pixels(view, frame),
        tree=_arrays(policy) if isinstance(policy, Tree) else None,
        replay=replay,
        images=images,
    )


def route_of(tree: Policy, trace: Decisions) -> Route | None:
    """Of a batch of one. An oracle has none."""
    if not (isinstance(tree, Tree) and isinstance(trace, Trace)):
        return None
    path = tree.shape.path_to(int(trace.ends[0]))
    return Route(
        path=path,
        likeliest=int(trace.likeliest[0]),
        margins=trace.margins[0].tolist(),
        reach=trace.reach[0].tolist(),
        phi=phi(tree.shape.nodes, len(path)),
    )


def _pixels(view: PixelView | ImageView, frame: Array) -> Pixels:
    height, width = frame.shape[:2]
    screen, player = Screen(width, height, *view.screen_rows(height)), None
    if isinstance(view, PixelView) and (follow := view.follow):
        _, rows, columns = view.shape
        x = (columns // 2 + 0.5) * width / columns
        y = screen.top + (rows // 2 + 0.5) * (screen.bottom - screen.top) / rows
        player = (
            x if follow.across else fmean(follow.columns),
            y if follow.down else fmean(follow.rows),
        )
    return Pixels(screen, view.planes, view.shape, player)


def _arrays(tree: Tree) -> TreeArrays:
    def packed(array: Floats) -> bytes:
        return array.astype("<f4").tobytes()

    return TreeArrays(
        children=tree.shape.children.tolist(),
        weights=packed(tree.weights),
        bias=tree.bias.tolist(),
        values=tree.values.tolist(),
        slopes=None if tree.slopes is None else packed(tree.slopes),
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
    )
