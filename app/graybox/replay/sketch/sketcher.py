"""This module draws questions on the game: their objects, what they measure, and their limits."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from graybox.envs.atari.screen_size import SCREEN
from graybox.play.moment import Moment
from graybox.replay.pictures import png_size
from graybox.replay.sketch.rulers import Ruler
from graybox.replay.sketch.scenery import Scenery
from graybox.replay.sketch.shapes import (
    STAGE_HEIGHT,
    STAGE_WIDTH,
    Grip,
    Rectangle,
    Sketch,
    Stage,
    Stroke,
    outline,
)
from graybox.trees.interventions import StepDecision
from graybox.trees.object_phrases import phrases_for, spell_amount
from graybox.trees.object_questions import Measurement, ObjectQuestion, object_questions, objects_of
from graybox.trees.object_sentences import ObjectSentences
from graybox.trees.tree import Trace, Tree
from graybox.views.found_objects import as_object_view

_MARKER_RADIUS = 4.5
_LAYERS = ("shade", "zone", "lane", "casing", "trail", "limit", "span", "outline", "marker")
_CASED = ("limit", "span", "outline")


class _Zone(NamedTuple):
    """All values between two limits lead to the same node."""

    low: float
    high: float
    node: int
    answers: frozenset[bool]
    is_reached: bool


def screen_size(moment: Moment) -> tuple[int, int]:
    """Return the width and the height of a moment's screen, which differs between games."""
    return png_size(moment.png) if moment.png else (SCREEN.width, SCREEN.height)


def sketch_of(moment: Moment, decision: StepDecision, node: int | None = None) -> Sketch | None:
    """Draw one question, or else those on the path. Only a tree on objects has a sketch."""
    tree = decision.policy
    if not (isinstance(tree, Tree) and as_object_view(tree.view)):
        return None
    is_alone = node is not None and node < tree.shape.inner
    sketcher = _Sketcher(tree, moment, decision, is_alone=is_alone)
    return sketcher.sketch([node] if node is not None and is_alone else decision.path[:-1])


class _Sketcher:
    def __init__(
        self, tree: Tree, moment: Moment, decision: StepDecision, *, is_alone: bool
    ) -> None:
        assert isinstance(decision.output, Trace)
        self._tree, self._view, self._seen = tree, objects_of(tree), decision.seen
        self._questions, self._margins = object_questions(tree), decision.output.margins[0]
        self._is_alone, self._stage = is_alone, Stage(*screen_size(moment))
        self._scenery = Scenery(self._view, self._seen, self._stage)
        self._true_bodies = self._scenery.bodies
        if decision.interventions.held:
            self._true_bodies = Scenery(self._view, moment.observation.array, self._stage).bodies
        self._strokes: dict[Stroke, None] = {}

    def sketch(self, nodes: Sequence[int]) -> Sketch:
        stage, bodies, names = self._stage, self._scenery.bodies, self._view.finder.names
        asked = [(node, question) for node in nodes if (question := self._questions[node])]
        # A question that goes on with its parent's sum is drawn with that parent.
        heads = [
            (node, question)
            for n, (node, question) in enumerate(asked)
            if not (n and self._goes_on(*asked[n - 1], node))
        ]
        measured = dict.fromkeys(m for _, question in heads for m in question.measurements)
        kinds = sorted({0, *(measurement.kind for measurement in measured)})
        boxes = {kind: stage.box(body) for kind in kinds if (body := bodies[kind])}
        for box in boxes.values():
            stage.keep_clear(box)
        for measurement in measured:
            if len(trail := self._scenery.trail(measurement)) > 1:
                self._add("trail", stage.line(trail))
                for point in trail[1:-1]:
                    stage.keep_clear(stage.around(point, 1))
        # The question that decides is drawn in full, and its tags get the best places.
        for node, question in heads[-1:]:
            self._draw(node, question, is_last=True)
        grips = []
        for kind in reversed(kinds):
            if (body := bodies[kind]) is None:
                stage.note(f"no {names[kind]} in sight")
                continue
            is_moved = body != self._true_bodies[kind]
            role = ("object" if kind else "player") + " moved" * is_moved
            self._add(f"outline {role}", outline(boxes[kind]))
            name = names[kind] + " (what if)" * is_moved
            stage.tag_beside(f"name {role}", name, boxes[kind], is_needed=bool(kind))
            grips += [Grip(kind, body.x / stage.size[0], body.y / stage.size[1])] * bool(kind)
        for node, question in reversed(heads[:-1]):
            self._draw(node, question, is_last=False)
        whole = outline((0, 0, STAGE_WIDTH, STAGE_HEIGHT))
        self._add("shade", whole + "".join(map(outline, boxes.values())))
        # A dark casing keeps the lines in sight on a bright screen.
        self._add("casing", "".join(s.path for s in self._strokes if s.role.startswith(_CASED)))
        strokes = sorted(self._strokes, key=lambda stroke: _LAYERS.index(stroke.role.split()[0]))
        return Sketch(tuple(strokes), tuple(stage.tags), tuple(grips))

    def _draw(self, node: int, question: ObjectQuestion, *, is_last: bool) -> None:
        stage, lead = self._stage, question.lead
        value, is_seen = self._seen.item(lead.feature), bool(self._scenery.bodies[lead.kind])
        if (ruler := self._scenery.ruler(lead, value)) is None:
            if is_seen and lead.quantity != "seen":
                stage.note(ObjectSentences(self._tree).remark(lead, self._seen))
            return
        zones = list(self._zones(node, question, _Zone(-inf, inf, node, frozenset(), True)))
        faint = " faint" * (not is_last)
        for limit in {at for zone in zones for at in zone[:2]} - {-inf, inf}:
            self._add(f"limit{faint}", ruler.limit(stage, limit))
        marker = self._mark(ruler, lead, faint) if is_seen and (value or is_last) else None
        if is_last:
            self._draw_zones(ruler, zones)
        if marker:
            words = phrases_for(lead.quantity, self._view.measurer.track_axis)
            amount = spell_amount(abs(value) if words.sides else value, words.unit)
            stage.tag_beside(f"value{faint}", amount, marker, is_needed=is_last)

    def _mark(self, ruler: Ruler, lead: Measurement, faint: str) -> Rectangle:
        """Draw a measurement's length and its marker, and return the area that its tag names."""
        stage, value = self._stage, self._seen.item(lead.feature)
        body, point = self._scenery.bodies[lead.kind], ruler.point(value)
        assert body
        self._add(f"span{faint}", ruler.span(stage, value))
        (x, y), (to_x, to_y) = stage.place(ruler.point(0)), stage.place(point)
        if x == to_x or y == to_y:
            stage.keep_clear(
                (min(x, to_x) - 1, min(y, to_y) - 1, max(x, to_x) + 1, max(y, to_y) + 1)
            )
        if lead.quantity.startswith("landing") and not self._scenery.trail(lead):
            self._add("trail faint", stage.line([body[:2], point]))
        # A marker on the object itself would hide it, so there it is a ring.
        if abs(point[0] - body.x) <= body.width / 2 and abs(point[1] - body.y) <= body.height / 2:
            self._add(f"marker hollow{faint}", stage.dot(point, _MARKER_RADIUS))
            return stage.box(body)
        self._add(f"marker{faint}", stage.dot(point, _MARKER_RADIUS))
        stage.keep_clear(area := stage.around(point, _MARKER_RADIUS + 1))
        return area

    def _draw_zones(self, ruler: Ruler, zones: list[_Zone]) -> None:
        for zone in sorted(zones, key=lambda zone: not zone.is_reached):
            tone = "between" if len(zone.answers) > 1 else "yes" if True in zone.answers else "no"
            role = tone + " reached" * zone.is_reached
            self._add(f"{ruler.zone_role} {role}", ruler.zone(self._stage, zone.low, zone.high))
            kind, text = (
                ("answer", tone) if self._is_alone else ("outcome", self._move_at(zone.node))
            )
            if text:
                places = ruler.tag_places(self._stage, zone.low, zone.high)
                self._stage.tag_at(f"{kind} {role}", text, places, is_needed=zone.is_reached)

    def _zones(self, node: int, question: ObjectQuestion, within: _Zone) -> Iterator[_Zone]:
        """Cut a zone at a question's limit, and at those of the questions that share its sum."""
        limit = question.limit(self._seen)
        for side, child in enumerate(self._tree.shape.children[node].tolist()):
            yes, (low, high) = bool(side), within[:2]
            ends = (
                (max(low, limit), high) if question.is_above(yes=yes) else (low, min(high, limit))
            )
            is_reached = within.is_reached and yes == bool(self._margins[node] > 0)
            zone = _Zone(*ends, child, within.answers | {yes}, is_reached)
            if not self._is_alone and (below := self._goes_on(node, question, child)):
                yield from self._zones(child, below, zone)
            elif zone.low <= zone.high:
                yield zone

    def _goes_on(self, node: int, question: ObjectQuestion, child: int) -> ObjectQuestion | None:
        """Return a child's question, if it asks about the same sum as its parent."""
        shape = self._tree.shape
        below = self._questions[child] if child < shape.inner else None
        is_same = below and below.sum == question.sum and child in shape.children[node]
        return below if is_same else None

    def _move_at(self, node: int) -> str:
        tree = self._tree
        if node < tree.shape.inner:
            return ""
        action = int(tree.leaf_outputs(self._seen)[node - tree.shape.inner].argmax())
        return tree.env.action_space.spell(action)

    def _add(self, role: str, path: str) -> None:
        if path:
            self._strokes[Stroke(role, path)] = None
