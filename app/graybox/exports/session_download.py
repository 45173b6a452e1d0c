"""This module exports the moment that a tab shows, as a figure or as an offline page."""

from msgspec.structs import replace

from graybox.exports.episode_page import page_of
from graybox.exports.step_figure import StepFigure, as_png
from graybox.replay.messages import Download, ExportRequest, SaveRequest
from graybox.replay.saving_marks import bookmark_of
from graybox.replay.session import Session
from graybox.store.node_names_and_bookmarks import plain_text


def download_of(session: Session, request: ExportRequest) -> Download:
    loaded, moment = session.loaded, session.moment
    stem = f"{loaded.entry.name}-seed-{session.seed}-step-{moment.step}"
    if request.format == "html":
        opening = replace(
            bookmark_of(session, SaveRequest(node=request.node)), title=plain_text(request.title)
        )
        return Download(f"{stem}.html", page_of(loaded, opening, session.steps_around()))
    svg = StepFigure(loaded, request).svg(moment, session.edited_policy.decide(moment))
    content = svg.encode() if request.format == "svg" else as_png(svg)
    return Download(f"{stem}.{request.format}", content)
