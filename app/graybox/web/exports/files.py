"""Figures, pages and videos of a stored tree, as the command line asks for them."""

from collections.abc import Iterator
from pathlib import Path

from graybox.envs.spec import Image
from graybox.errors import GrayboxError
from graybox.pipeline.exporting import exportable
from graybox.play.edits import Edit
from graybox.play.moment import Moment
from graybox.progress import Progress
from graybox.settings.verbs import MAX_CLIP_STEPS, ExportSettings, RecordSettings
from graybox.store.entries import Entry
from graybox.store.files import draft_in, publish, write_whole
from graybox.store.marks import Bookmark
from graybox.store.storage import Storage
from graybox.trees.export.drawing import as_svg
from graybox.trees.meddling import Meddler, Turn
from graybox.web.exports.figure import WIDTH, Figure, as_png
from graybox.web.exports.page import page_of
from graybox.web.messages import Overlay
from graybox.web.pictures import draw_offscreen
from graybox.web.subject import SOME_IMAGES, Subject


class _Take:
    """The part of a game that the settings name."""

    def __init__(self, storage: Storage, entry: Entry, settings: ExportSettings) -> None:
        draw_offscreen()
        self.subject = Subject(storage, entry)
        self.tree = tree = exportable(self.subject.policy)
        if (settings.question or 0) > tree.shape.inner:
            raise GrayboxError(
                f"This tree has {tree.shape.inner} questions. Lower --question, or leave it out."
            )
        node = settings.question and settings.question - 1
        self.overlay = Overlay(node=node, overlay=settings.overlay)
        edits = () if settings.mode in (None, tree.mode) else (Edit(0, mode=settings.mode),)
        self.opening = Bookmark("", settings.seed, settings.step or 0, edits, node)
        self.most = settings.steps or (SOME_IMAGES if tree.env.images else MAX_CLIP_STEPS)

    def steps(self) -> Iterator[tuple[Moment, Turn]]:
        meddler = Meddler(self.tree, self.opening.edits)
        return self.subject.stretch(self.opening.seed, meddler, self.opening.step, self.most)


def exported(
    storage: Storage, entry: Entry, file_format: str, settings: ExportSettings, output: Path | None
) -> bytes:
    """A page, or a picture: of the tree alone, unless a setting asks for its play."""
    take = _Take(storage, entry, settings)
    if file_format == "html":
        content = page_of(take.subject, take.opening, take.steps())
    else:
        if settings == ExportSettings():
            svg = as_svg(take.tree, take.subject.marks.texts)
        else:
            svg = Figure(take.subject, take.overlay).svg(*next(take.steps()))
        content = svg.encode() if file_format == "svg" else as_png(svg)
    if output:
        write_whole(output, content)
    return content


def recorded(
    storage: Storage,
    entry: Entry,
    file_format: str,
    settings: RecordSettings,
    output: Path,
    progress: Progress,
) -> int:
    """How many steps the video has."""
    from graybox.web.exports.video import write_video

    take = _Take(storage, entry, settings)
    figure, env = Figure(take.subject, take.overlay), take.tree.env
    # Playing is far quicker than filming, and the progress bar needs the length.
    steps = list(take.steps())

    def pictures() -> Iterator[Image]:
        for done, (moment, turn) in enumerate(steps, start=1):
            yield figure.pixels(moment, turn, settings.width / WIDTH)
            progress("Filming", done, len(steps), "")

    fps = settings.fps or (1 if env.images else 15 if env.is_atari else 30)
    with draft_in(output.parent) as draft:
        frames = write_video(draft, file_format, pictures(), fps)
        publish(draft, output)
    return frames
