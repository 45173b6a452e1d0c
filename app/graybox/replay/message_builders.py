"""A model and its decisions, as the page needs them."""

from statistics import fmean
from zlib import crc32

import numpy as np

from graybox.analysis.oracle_opinion import OracleOpinion
from graybox.play.moment import Moment, Observation
from graybox.play.policy import Floats
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import (
    ClipInfo,
    DecisionPath,
    Frame,
    ImageSetInfo,
    Model,
    Opinion,
    PixelLayout,
    Question,
    Rules,
    Screen,
    TreeArrays,
)
from graybox.replay.pictures import decode_png
from graybox.replay.state_space import state_view
from graybox.spaces.action_labels import action_labels
from graybox.trees.complexity import phi
from graybox.trees.explanations import NodeNames, why
from graybox.trees.formulas import spell_leaf, spell_question
from graybox.trees.interventions import StepDecision
from graybox.trees.tree import Trace, Tree
from graybox.views.view import FeatureView, ImageView, PixelView


def describe(
    loaded: LoadedModel,
    moment: Moment,
    replay: str | None = None,
    images: ImageSetInfo | None = None,
    recording: ClipInfo | None = None,
) -> Model:
    policy = loaded.policy
    view = state_view(policy)
    return Model(
        summary=loaded.summary,
        mode=policy.mode,
        modes=policy.modes,
        score_kind=policy.score_kind,
        actions=action_labels(policy.env),
        bounds=policy.env.bounds,
        features=view.features(policy.env) if isinstance(view, FeatureView) else (),
        pixels=None if isinstance(view, FeatureView) else _pixels(view, moment),
        tree=_arrays(policy) if isinstance(policy, Tree) else None,
        replay=replay,
        images=images,
        marks=loaded.marks,
        recording=recording,
    )


def frame_of(seed: int, moment: Moment, turn: StepDecision, names: NodeNames) -> Frame:
    has_pixels = turn.policy.env.has_pixels
    # Named features may differ in their last digits from one processor to another.
    shown = moment.observation.array if has_pixels else np.round(moment.state, 3) + 0.0
    return Frame(
        seed=seed,
        step=moment.step,
        score=moment.score,
        lives=moment.lives,
        over=moment.over,
        png=moment.png,
        observation=turn.seen.tobytes() if has_pixels else b"",
        state=np.nan_to_num(turn.seen).tolist() if turn.interventions.held else list(moment.state),
        action=np.asarray(turn.action).tolist(),
        scores=turn.decision.scores[0].tolist(),
        route=_route(turn),
        choice=np.asarray(turn.choice).tolist(),
        sentence=why(turn, names),
        interventions=turn.interventions,
        checksum=crc32(shown.tobytes()),
        label=moment.label,
        slide=moment.observation.slide,
    )


def opinion_on(
    opinion: OracleOpinion, observation: Observation, moment: Moment, turn: StepDecision
) -> Opinion:
    """The oracle sees the frame as it is, whatever was erased for the tree."""
    oracle, wanted = opinion.oracle, opinion.decide(observation.array[None])
    view = oracle.view
    return Opinion(
        action=wanted.actions[0].tolist(),
        scores=wanted.scores[0].tolist(),
        score_kind=oracle.score_kind,
        agrees=not opinion.dissent(wanted, np.array([turn.choice]))[0],
        saliency=opinion.saliency(observation.array).round(3).tolist(),
        features=view.features(turn.policy.env) if isinstance(view, FeatureView) else (),
        pixels=None if isinstance(view, FeatureView) else _pixels(view, moment),
        slide=observation.slide,
    )


def _route(turn: StepDecision) -> DecisionPath | None:
    trace, path = turn.decision, turn.path
    if not isinstance(trace, Trace):
        return None
    return DecisionPath(
        path=path,
        likeliest=int(trace.likeliest[0]),
        margins=tuple(trace.margins[0].tolist()),
        reach=tuple(trace.reach[0].tolist()),
        phi=phi(trace.shape.nodes, len(path)),
    )


def _pixels(view: PixelView | ImageView, moment: Moment) -> PixelLayout:
    height, width = decode_png(moment.png or b"").shape[:2]
    screen, player = Screen(width, height, *view.screen_rows(height)), None
    if isinstance(view, PixelView) and (follow := view.follow):
        _, rows, columns = view.shape
        x = (columns // 2 + 0.5) * width / columns
        y = screen.top + (rows // 2 + 0.5) * (screen.bottom - screen.top) / rows
        player = (
            x if follow.across else fmean(follow.columns),
            y if follow.down else fmean(follow.rows),
        )
    return PixelLayout(screen, view.planes, view.shape, player)


def _arrays(tree: Tree) -> TreeArrays:
    def packed(array: Floats) -> bytes:
        return array.astype("<f4").tobytes()

    return TreeArrays(
        children=tree.shape.children.tolist(),
        weights=packed(tree.weights),
        bias=tree.bias.tolist(),
        sharpness=tree.sharpness.tolist(),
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
    seen = tree.examples.observations if tree.examples else np.outer([-3, 3], tree.spread)
    ranges = np.stack([seen.min(axis=0), seen.mean(axis=0), seen.max(axis=0)], axis=1)
    numbers = zip((0 - tree.bias).tolist(), tree.sharpness.tolist(), usual.tolist(), strict=True)
    return Rules(
        questions=[Question(spell_question(tree, node), *own) for node, own in enumerate(numbers)],
        leaves=[spell_leaf(tree, leaf) for leaf in range(tree.leaves)],
        ranges=[(low, mean, high) for low, mean, high in ranges.tolist()],
    )
