"""This module exports what a tab shows: its moment as a figure or a page, or its whole tree."""

from msgspec.structs import replace

from graybox.exports.episode_page import page_of
from graybox.exports.figure_files import FROM_SVG
from graybox.exports.step_figure import StepFigure
from graybox.exports.stored_exports import stored_file
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import Download, ExportRequest, SaveRequest
from graybox.replay.saving_marks import bookmark_of, check_not_blank, check_replayable
from graybox.replay.session import Session
from graybox.settings.exporting import SUFFIXES
from graybox.store.node_names_and_bookmarks import plain_text


def download_of(session: Session, request: ExportRequest) -> Download:
    check_not_blank(session)
    loaded, moment = session.loaded, session.moment
    stem = f"{loaded.summary.name}-seed-{session.seed}-step-{moment.step}"
    if request.format == "html":
        check_replayable(session)
        here = bookmark_of(session, SaveRequest(node=request.node))
        opening = replace(here, title=plain_text(request.title)).showing(request.overlay)
        return Download(f"{stem}.html", page_of(loaded, opening, session.steps_around()))
    decision, edits = session.edited_policy.decide(moment), session.edited_policy.schedule.edits
    svg = StepFigure(loaded, request, decision.policy.mode, edits=edits).svg(moment, decision)
    return Download(f"{stem}.{request.format}", FROM_SVG[request.format](svg))


def tree_download(loaded: LoadedModel, file_format: str) -> Download:
    name = loaded.summary.name + SUFFIXES[file_format][0]
    return Download(name, stored_file(loaded, file_format))
