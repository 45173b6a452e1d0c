"""This module exports what a tab shows: its moment as a figure or a page, or its whole tree."""

from msgspec.structs import replace

from graybox.exports.episode_page import page_of
from graybox.exports.figure_files import FROM_SVG
from graybox.exports.step_figure import StepFigure
from graybox.exports.stored_exports import stored_file
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import Download, ExportRequest, SaveRequest
from graybox.replay.saving_marks import bookmark_of
from graybox.replay.session import Session
from graybox.settings.exporting import SUFFIXES
from graybox.store.node_names_and_bookmarks import plain_text


def download_of(session: Session, request: ExportRequest) -> Download:
    loaded, moment = session.loaded, session.moment
    stem = f"{loaded.summary.name}-seed-{session.seed}-step-{moment.step}"
    if request.format == "html":
        opening = replace(
            bookmark_of(session, SaveRequest(node=request.node)), title=plain_text(request.title)
        )
        return Download(f"{stem}.html", page_of(loaded, opening, session.steps_around()))
    decision = session.edited_policy.decide(moment)
    svg = StepFigure(loaded, request, decision.policy.mode).svg(moment, decision)
    return Download(f"{stem}.{request.format}", FROM_SVG[request.format](svg))


def tree_download(loaded: LoadedModel, file_format: str) -> Download:
    name = loaded.summary.name + SUFFIXES[file_format][0]
    return Download(name, stored_file(loaded, file_format))
