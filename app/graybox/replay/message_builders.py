"""A model and its decisions, as the page needs them."""

import numpy as np

from graybox.analysis.oracle_opinion import OracleOpinion
from graybox.play.moment import Moment, Observation
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import (
    ClipInfo,
    DecisionPath,
    Frame,
    ImageSetInfo,
    Model,
    Opinion,
    TreeArrays,
)
from graybox.replay.pictures import decode_png
from graybox.spaces.arrays import Floats
from graybox.trees.complexity import phi
from graybox.trees.explanations import NodeNames, why
from graybox.trees.interventions import StepDecision
from graybox.trees.tree import Trace, Tree
from graybox.trees.wording import wording_of
from graybox.views.screen_layout import PixelLayout
from graybox.views.view import View


def describe(
    loaded: LoadedModel,
    moment: Moment,
    replay: str | None = None,
    images: ImageSetInfo | None = None,
    recording: ClipInfo | None = None,
) -> Model:
    policy = loaded.policy
    view, actions = policy.view.in_own_units(), policy.env.action_space
    return Model(
        summary=loaded.summary,
        mode=policy.mode,
        modes=policy.modes,
        score_kind=policy.score_kind,
        actions=actions.labels(),
        bounds=actions.bounds,
        features=view.features(policy.env),
        pixels=_layout(view, moment),
        tree=_arrays(policy) if isinstance(policy, Tree) else None,
        replay=replay,
        images=images,
        marks=loaded.marks,
        recording=recording,
    )


def frame_of(seed: int, moment: Moment, turn: StepDecision, names: NodeNames) -> Frame:
    view = turn.policy.view
    return Frame(
        seed=seed,
        step=moment.step,
        score=moment.score,
        lives=moment.lives,
        over=moment.over,
        png=moment.png,
        observation=view.plane_bytes(turn.seen),
        state=list(view.readings(turn.seen) if turn.interventions.held else moment.state),
        action=np.asarray(turn.action).tolist(),
        scores=turn.decision.scores[0].tolist(),
        route=_route(turn),
        choice=np.asarray(turn.choice).tolist(),
        sentence=why(turn, names),
        interventions=turn.interventions,
        checksum=view.checksum(moment.observation.array, moment.state),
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
        features=view.features(turn.policy.env),
        pixels=_layout(view, moment),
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


def _layout(view: View, moment: Moment) -> PixelLayout | None:
    if not view.is_on_screen:
        return None
    return view.layout(*decode_png(moment.png or b"").shape[:2])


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
        rules=wording_of(tree).rules(),
    )
