"""One HTML file that replays a game: the viewer itself, with its server's answers built in."""

import gzip
from base64 import b64encode
from collections.abc import Iterable
from itertools import chain

import msgspec
from msgspec import structs

from graybox.exports.formats import exportable
from graybox.exports.standalone_html import standalone_html
from graybox.play.moment import Moment
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.message_builders import describe, frame_of
from graybox.replay.messages import ClipInfo, ImageSetInfo, Playback
from graybox.replay.pictures import still_png
from graybox.replay.timeline import Timeline
from graybox.store.node_names_and_bookmarks import Bookmark
from graybox.trees.interventions import StepDecision


def page_of(
    loaded: LoadedModel, opening: Bookmark, steps: Iterable[tuple[Moment, StepDecision]]
) -> bytes:
    # Raw observations compress well, and base64 inside gzip needs no reader but the browser's own.
    playback = gzip.compress(msgspec.json.encode(_playback(loaded, opening, steps)), 6)
    return standalone_html("viewer.html", playback=b64encode(playback).decode())


def _playback(
    loaded: LoadedModel, opening: Bookmark, steps: Iterable[tuple[Moment, StepDecision]]
) -> Playback:
    tree, steps = exportable(loaded.policy), iter(steps)
    first = next(steps)
    chart, frames, names = Timeline(first[0].step), [], loaded.marks.texts
    for moment, turn in chain([first], steps):
        chart.add([(moment, turn)])
        frames.append(frame_of(opening.seed, moment, turn, names))
    chart.over = True
    labelled = [frame for frame in frames if frame.label is not None]
    wrong = [frame.step for frame in labelled if frame.label != frame.action]
    model = describe(
        loaded,
        first[0],
        images=ImageSetInfo(frames[-1].step + 1, wrong, is_test=True) if labelled else None,
        recording=ClipInfo(opening, frames[0].step, frames[-1].step, None, has_original=False),
    )
    # The file is for others, who have no use for a place on this machine.
    model.summary = structs.replace(model.summary, path="", ref=loaded.entry.name, settings={})
    own = [b for b in model.marks.bookmarks if (b.seed, b.edits) == (opening.seed, opening.edits)]
    model.marks = structs.replace(
        model.marks, bookmarks=(opening, *own) if opening.title else tuple(own)
    )
    scene = still_png(tree.env, "scene") if tree.view.is_on_screen else None
    return Playback(model, frames, chart.outline(0), scene)
