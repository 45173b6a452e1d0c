"""These functions build the messages that describe a model and its decisions to the page."""

from collections.abc import Iterable

import msgspec
import numpy as np
from msgspec import structs

from graybox.analysis.oracle_opinion import OracleOpinion
from graybox.envs.spec import EnvSpec
from graybox.play.moment import Moment, Observation
from graybox.replay.drafts import as_editable
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import (
    CaptionWords,
    ClipInfo,
    DecisionPath,
    Frame,
    ImageSetInfo,
    Model,
    Opinion,
    ReadingWords,
    TreeArrays,
)
from graybox.replay.pictures import png_size
from graybox.replay.sketch.sketcher import sketch_of
from graybox.spaces.arrays import Floats, legal_rows
from graybox.store.versioned_json import content_id
from graybox.trees.complexity import phi
from graybox.trees.evidence_split import Split, part_labels
from graybox.trees.explanations import NodeNames, Splits, why
from graybox.trees.interventions import StepDecision
from graybox.trees.node_forms import forms_of
from graybox.trees.plane_wording import words_for
from graybox.trees.tree import Trace, Tree
from graybox.trees.wording import wording_of
from graybox.views.screen_layout import PixelLayout
from graybox.views.view import View

_SHARE_PLACES = 5


def model_message(
    loaded: LoadedModel,
    moment: Moment,
    stand_in_reason: str | None = None,
    images: ImageSetInfo | None = None,
    clip: ClipInfo | None = None,
    game_steps: float | None = None,
) -> Model:
    policy = loaded.policy
    view, actions = policy.view.in_own_units(policy.env), policy.env.action_space
    tree = as_editable(policy)
    return Model(
        summary=loaded.summary,
        mode=policy.mode,
        modes=policy.modes,
        score_kind=policy.score_kind,
        actions=actions.labels(),
        bounds=actions.bounds,
        features=view.features(policy.env),
        feature_kinds=view.feature_kinds,
        pixels=_layout(view, moment),
        tree=_tree_arrays(policy) if isinstance(policy, Tree) else None,
        replay=stand_in_reason,
        images=images,
        marks=loaded.marks,
        recording=clip,
        reading=reading_words(loaded) if loaded.readable_tree else None,
        choices=policy.env.record().choices or (),
        masked=policy.env.masked,
        game_steps=game_steps,
        forms=forms_of(tree) if tree else None,
        requirements=tree.lineage.rules if tree else (),
        draft=loaded.draft,
        game_id=_game_id(policy.env),
    )


def reading_words(loaded: LoadedModel, progress: str = "") -> ReadingWords:
    if (reading := loaded.reading) is None:
        return ReadingWords(True, progress, [], [])
    captions = [CaptionWords(each.title, each.figures, each.account) for each in reading.captions]
    parts = part_labels(reading.basis) if reading.basis else []
    return ReadingWords(False, reading.refusal, captions, parts)


def frame_of(
    seed: int,
    moment: Moment,
    decision: StepDecision,
    names: NodeNames,
    drawn: Iterable[int] = (),
    splits: Splits | None = None,
) -> Frame:
    """`drawn` holds the questions that the page may want to draw alone."""
    view = decision.policy.view
    alone = ((node, sketch_of(moment, decision, node)) for node in drawn)
    frame = Frame(
        seed=seed,
        step=moment.step,
        score=moment.score,
        lives=moment.lives,
        over=moment.over,
        png=moment.png,
        observation=view.plane_bytes(decision.seen),
        state=view.readings(decision.seen) if decision.interventions.held else moment.state,
        action=np.asarray(decision.action).tolist(),
        scores=decision.output.scores[0].tolist(),
        route=_decision_path(decision),
        choice=np.asarray(decision.choice).tolist(),
        sentence=why(decision, names, splits),
        interventions=decision.interventions,
        checksum=view.checksum(moment.observation.array, moment.state),
        label=moment.label,
        slide=moment.observation.slide,
        sketch=sketch_of(moment, decision),
        question_sketches=tuple((node, sketch) for node, sketch in alone if sketch),
        splits=tuple(map(_rounded, (splits or {}).values())),
        legal=None if moment.legal is None else tuple(moment.legal.tolist()),
        forbidden=np.asarray(decision.forbidden_choice).tolist(),
        refuses_takeover=decision.refuses_takeover,
    )
    return _unanswered(frame) if moment.blank else frame


def _unanswered(frame: Frame) -> Frame:
    """A model answers even an empty image, but that answer would mean nothing."""
    route = frame.route and structs.replace(
        frame.route, path=[], likeliest=-1, reach=(0.0,) * len(frame.route.reach), phi=0
    )
    sentence = "There is nothing to read yet. Draw on the pad."
    scores = [0.0] * len(frame.scores)
    return structs.replace(frame, blank=True, route=route, scores=scores, sentence=sentence)


def opinion_on(
    opinion: OracleOpinion, observation: Observation, moment: Moment, decision: StepDecision
) -> Opinion:
    """Return the oracle's opinion of a step.

    The oracle sees the frame as it is, whatever was erased for the tree.
    """
    oracle = opinion.oracle
    oracle_decision = opinion.decide(observation.array[None], legal_rows(moment.legal, None))
    return Opinion(
        action=oracle_decision.actions[0].tolist(),
        scores=oracle_decision.scores[0].tolist(),
        score_kind=oracle.score_kind,
        agrees=not opinion.dissent(oracle_decision, np.array([decision.choice]))[0],
        saliency=opinion.saliency(observation.array, moment.legal).round(3).tolist(),
        features=opinion.features(decision.policy.env),
        pixels=_layout(oracle.view, moment),
        slide=observation.slide,
    )


def _game_id(env: EnvSpec) -> str:
    return content_id([msgspec.json.encode((env.identity, env.record().rules), order="sorted")])


def _rounded(split: Split) -> Split:
    """Each step sends many shares, and the page shows two places."""
    return structs.replace(
        split,
        shares=tuple(round(share, _SHARE_PLACES) for share in split.shares),
        usual=round(split.usual, _SHARE_PLACES),
        total=round(split.total, _SHARE_PLACES),
    )


def _decision_path(decision: StepDecision) -> DecisionPath | None:
    trace, path = decision.output, decision.path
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
    width, height = png_size(moment.png or b"")
    return view.layout(height, width)


def _tree_arrays(tree: Tree) -> TreeArrays:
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
        planes=list(map(words_for, tree.view.planes)),
    )
