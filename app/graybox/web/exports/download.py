"""What the page exports of the instant that it shows."""

from msgspec.structs import replace

from graybox.store.marks import plain_text
from graybox.web.exports.figure import Figure, as_png
from graybox.web.exports.page import page_of
from graybox.web.keeping import bookmark_of, game_around
from graybox.web.messages import Download, Export, Keep
from graybox.web.session import Session


def download_of(session: Session, request: Export) -> Download:
    subject, moment = session.subject, session.moment
    stem = f"{subject.entry.name}-seed-{session.seed}-step-{moment.step}"
    if request.format == "html":
        opening = replace(
            bookmark_of(session, Keep(node=request.node)), title=plain_text(request.title)
        )
        return Download(f"{stem}.html", page_of(subject, opening, game_around(session)))
    svg = Figure(subject, request).svg(moment, session.meddler.decide(moment))
    content = svg.encode() if request.format == "svg" else as_png(svg)
    return Download(f"{stem}.{request.format}", content)
