"""The home page opens on a recorded stretch of one tree's play, so a visit takes no session."""

from dataclasses import dataclass
from itertools import islice

from msgspec import Struct

from graybox.exports.tree_cover import clarity
from graybox.prose import listed
from graybox.replay.live_sources import live_source_for
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.sketch.shapes import Sketch
from graybox.replay.sketch.sketcher import sketch_of
from graybox.trees.rule_sentence import RuleSentence, rule_sentence
from graybox.trees.tree import Tree
from graybox.trees.wording import wording_of

_STEPS = 450
_FIRST_SHOWN_WITHIN = 150


@dataclass(frozen=True)
class ShownNode:
    node: int
    text: str
    glyph: str = ""
    children: tuple["ShownNode", ...] = ()
    """A question has the node for no, and then the node for yes."""

    @property
    def leaves(self) -> int:
        return sum(child.leaves for child in self.children) or 1


@dataclass(frozen=True)
class Showcase:
    """A showcase is a tree that can be read at a glance."""

    rule: RuleSentence
    root: ShownNode


class ShownStep(Struct):
    png: bytes
    sketch: Sketch
    path: list[int]
    score: float


class ShownPlay(Struct):
    """These are the first steps of the game with seed 0."""

    steps: list[ShownStep]
    first: int
    """The step to open on, which shows the tree's questions well even while it stands still."""


def showcase_of(tree: Tree) -> Showcase | None:
    """Return None if the tree's rule does not fit in a sentence."""
    if (rule := rule_sentence(tree)) is None:
        return None
    wording, inner = wording_of(tree), tree.shape.inner
    glyphs = {label.name: label.glyph for label in tree.env.action_space.labels()}

    def shown(node: int) -> ShownNode:
        if node >= inner:
            move = listed(wording.leaf(node - inner))
            return ShownNode(node, move, glyphs.get(move, ""))
        children = tuple(map(shown, tree.shape.children[node].tolist()))
        return ShownNode(node, rule.questions[node], children=children)

    return Showcase(rule, shown(0))


def shown_play(loaded: LoadedModel) -> ShownPlay:
    steps = []
    for seed, decision, pictured in islice(live_source_for(loaded).unedited_play(), _STEPS):
        moment = pictured()
        if seed or not (moment.png and (sketch := sketch_of(moment, decision))):
            break
        steps.append(ShownStep(moment.png, sketch, list(decision.path), moment.score))
    early = range(len(steps))[:_FIRST_SHOWN_WITHIN]
    return ShownPlay(steps, max(early, key=lambda step: clarity(steps[step].sketch)))
