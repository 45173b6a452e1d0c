"""One HTML file that replays a game: the viewer itself, with its server's answers built in."""

import gzip
from base64 import b64encode
from collections.abc import Iterable
from itertools import chain

import msgspec
from msgspec import structs

from graybox.pipeline.exporting import exportable
from graybox.play.moment import Moment
from graybox.store.marks import Bookmark
from graybox.trees.meddling import Turn
from graybox.web.description import describe, frame_of
from graybox.web.exports.standalone import standalone
from graybox.web.messages import ImageSet, Playback, Recording
from graybox.web.outline import Chart
from graybox.web.pictures import stills_of
from graybox.web.subject import Subject


def page_of(subject: Subject, opening: Bookmark, steps: Iterable[tuple[Moment, Turn]]) -> bytes:
    # Raw observations compress well, and base64 inside gzip needs no reader but the browser's own.
    playback = gzip.compress(msgspec.json.encode(_playback(subject, opening, steps)), 6)
    return standalone("viewer.html", playback=b64encode(playback).decode())


def _playback(
    subject: Subject, opening: Bookmark, steps: Iterable[tuple[Moment, Turn]]
) -> Playback:
    tree, steps = exportable(subject.policy), iter(steps)
    first = next(steps)
    chart, frames, names = Chart(first[0].step), [], subject.marks.texts
    for moment, turn in chain([first], steps):
        chart.add([(moment, turn)])
        frames.append(frame_of(opening.seed, moment, turn, names))
    chart.over = True
    wrong = [frame.step for frame in frames if frame.label not in (None, frame.action)]
    model = describe(
        subject,
        first[0],
        images=ImageSet(frames[-1].step + 1, wrong, is_test=True) if tree.env.images else None,
        recording=Recording(opening, frames[0].step, frames[-1].step, None, has_original=False),
    )
    # The file is for others, who have no use for a place on this machine.
    model.summary = structs.replace(model.summary, path="", ref=subject.entry.name, settings={})
    own = [b for b in model.marks.bookmarks if (b.seed, b.edits) == (opening.seed, opening.edits)]
    model.marks = structs.replace(
        model.marks, bookmarks=(opening, *own) if opening.title else tuple(own)
    )
    stills = stills_of(tree.env) if tree.env.has_pixels else None
    return Playback(model, frames, chart.outline(0), stills.scene if stills else None)
