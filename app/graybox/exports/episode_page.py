"""An offline page is one HTML file that replays a game.

It is the viewer itself, with the server's answers built in.
"""

import gzip
from base64 import b64encode
from collections.abc import Iterable
from itertools import chain

import msgspec
from msgspec import structs

from graybox.exports.formats import exportable
from graybox.exports.inlined_html import render_inlined
from graybox.play.moment import Moment
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.map_splitter import splitter_of
from graybox.replay.message_builders import frame_of, model_message
from graybox.replay.messages import ClipInfo, ImageSetInfo, Playback
from graybox.replay.pictures import still_png
from graybox.replay.timeline import Timeline
from graybox.store.node_names_and_bookmarks import Bookmark
from graybox.trees.interventions import StepDecision

_MOST_DRAWN_QUESTIONS = 20
"""A page holds a drawing of each of these for each step, so a large tree's would be too large."""


def page_of(
    loaded: LoadedModel, opening: Bookmark, steps: Iterable[tuple[Moment, StepDecision]]
) -> bytes:
    # Raw observations compress well, and a browser reads gzip and base64 without a library.
    playback = gzip.compress(msgspec.json.encode(_playback(loaded, opening, steps)), 6)
    return render_inlined("viewer.html", playback=b64encode(playback).decode())


def _playback(
    loaded: LoadedModel, opening: Bookmark, steps: Iterable[tuple[Moment, StepDecision]]
) -> Playback:
    tree, steps = exportable(loaded.policy), iter(steps)
    first = next(steps)
    timeline, frames, names = Timeline(first[0].step), [], loaded.marks.texts
    drawn = sorted({*range(tree.shape.inner)[:_MOST_DRAWN_QUESTIONS], opening.node or 0})
    splitter = splitter_of(loaded)
    for moment, decision in chain([first], steps):
        timeline.add([(moment, decision)])
        splits = splitter(moment, decision)
        frames.append(frame_of(opening.seed, moment, decision, names, drawn, splits))
    timeline.over = True
    labelled = [frame for frame in frames if frame.label is not None]
    wrong = [frame.step for frame in labelled if frame.label != frame.action]
    model = model_message(
        loaded,
        first[0],
        images=ImageSetInfo(frames[-1].step + 1, wrong, is_test=True) if labelled else None,
        clip=ClipInfo(opening, frames[0].step, frames[-1].step, None, has_original=False),
    )
    # The file is meant for other people, so it leaves out this machine's paths.
    model.summary = structs.replace(model.summary, path="", ref=loaded.entry.name, settings={})
    matching = [
        b for b in model.marks.bookmarks if (b.seed, b.edits) == (opening.seed, opening.edits)
    ]
    model.marks = structs.replace(
        model.marks, bookmarks=(opening, *matching) if opening.title else tuple(matching)
    )
    scene = still_png(tree.env, "scene") if tree.view.is_on_screen else None
    return Playback(model, frames, timeline.outline(0), scene)
