"""The cover of a tree on objects is a moment of its own play, with its questions drawn."""

from itertools import islice

from graybox.exports.figure_files import as_png
from graybox.exports.sketch_svg import sketched_game
from graybox.exports.tree_diagram import svg_document
from graybox.replay.live_sources import live_source_for
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.sketch.shapes import STAGE_HEIGHT, STAGE_WIDTH, Sketch
from graybox.replay.sketch.sketcher import sketch_of

_STEPS, _STRIDE = 240, 4
_WIDE_GAP = 70


def cover_of(loaded: LoadedModel) -> bytes | None:
    """Return a PNG of the early step that shows the most, or None if there is nothing to draw."""
    sketched = []
    for _, decision, pictured in islice(
        live_source_for(loaded).unedited_play(), 0, _STEPS, _STRIDE
    ):
        if (moment := pictured()).png and (sketch := sketch_of(moment, decision)):
            sketched.append((moment.png, sketch))
    if not sketched:
        return None
    png, sketch = max(sketched, key=lambda pair: clarity(pair[1]))
    game = sketched_game(png, sketch, STAGE_WIDTH, STAGE_HEIGHT)
    return as_png(svg_document(STAGE_WIDTH, STAGE_HEIGHT, game))


def clarity(sketch: Sketch) -> tuple[float, ...]:
    """A clear cover shows its objects and their ways, with tags that stand well apart."""
    tags = sketch.tags
    gaps = [abs(a.x - b.x) / 2 + abs(a.y - b.y) for n, a in enumerate(tags) for b in tags[:n]]
    has_trail = any(stroke.role == "trail" for stroke in sketch.strokes)
    outcomes = sum(tag.role.startswith("outcome") for tag in tags)
    spacing = sum(min(gap, _WIDE_GAP) for gap in gaps) / (len(gaps) or 1)
    return bool(sketch.grips), has_trail, outcomes, spacing
