"""This module exports figures, pages and videos of a stored tree, as the settings describe them."""

from collections.abc import Iterator
from pathlib import Path

from graybox.errors import GrayboxError
from graybox.exports.episode_page import page_of
from graybox.exports.formats import exportable
from graybox.exports.step_figure import WIDTH, StepFigure, as_png
from graybox.exports.tree_diagram import as_svg
from graybox.play.edits import Edit
from graybox.play.moment import Moment
from graybox.progress import Progress
from graybox.replay.live_sources import live_source_for
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import Overlay
from graybox.replay.pictures import draw_offscreen
from graybox.settings.verbs import ExportSettings, RecordSettings
from graybox.spaces.arrays import Image
from graybox.store.entries import Entry
from graybox.store.node_names_and_bookmarks import Bookmark
from graybox.store.safe_files import draft_in, publish, write_atomically
from graybox.store.storage import Storage
from graybox.trees.interventions import EditedPolicy, StepDecision


class _Excerpt:
    """An excerpt is the part of a game that the settings name."""

    def __init__(self, storage: Storage, entry: Entry, settings: ExportSettings) -> None:
        draw_offscreen()
        self.loaded = LoadedModel(storage, entry)
        self.tree = tree = exportable(self.loaded.policy)
        if (settings.question or 0) > tree.shape.inner:
            raise GrayboxError(
                f"This tree has {tree.shape.inner} questions. Lower --question, or leave it out."
            )
        node = settings.question and settings.question - 1
        self.overlay = Overlay(node=node, overlay=settings.overlay)
        edits = () if settings.mode in (None, tree.mode) else (Edit(0, mode=settings.mode),)
        self.opening = Bookmark("", settings.seed, settings.step or 0, edits, node)
        self._source = live_source_for(self.loaded)
        self._max_steps = settings.steps or self._source.excerpt_steps

    def steps(self) -> Iterator[tuple[Moment, StepDecision]]:
        edited_policy = EditedPolicy(self.tree, self.opening.edits)
        return self._source.excerpt(
            self.opening.seed, edited_policy, self.opening.step, self._max_steps
        )


def export_play(
    storage: Storage, entry: Entry, file_format: str, settings: ExportSettings, output: Path | None
) -> bytes:
    """Return a page or a picture, and write it to `output` if that is given.

    A picture shows the tree alone, unless a setting asks for its play.
    """
    excerpt = _Excerpt(storage, entry, settings)
    if file_format == "html":
        content = page_of(excerpt.loaded, excerpt.opening, excerpt.steps())
    else:
        if settings == ExportSettings():
            svg = as_svg(excerpt.tree, excerpt.loaded.marks.texts, excerpt.loaded.captions)
        else:
            svg = StepFigure(excerpt.loaded, excerpt.overlay).svg(*next(excerpt.steps()))
        content = svg.encode() if file_format == "svg" else as_png(svg)
    if output:
        write_atomically(output, content)
    return content


def record_video(
    storage: Storage,
    entry: Entry,
    file_format: str,
    settings: RecordSettings,
    output: Path,
    progress: Progress,
) -> int:
    """Write a video of the tree's play, and return the number of steps in it."""
    from graybox.exports.video import write_video

    excerpt = _Excerpt(storage, entry, settings)
    figure, env = StepFigure(excerpt.loaded, excerpt.overlay), excerpt.tree.env
    # Playing is far quicker than filming, and the progress bar needs the length.
    steps = list(excerpt.steps())

    def pictures() -> Iterator[Image]:
        for done, (moment, decision) in enumerate(steps, start=1):
            yield figure.pixels(moment, decision, settings.width / WIDTH)
            progress("Filming", done, len(steps), "")

    fps = settings.fps or env.display.fps
    with draft_in(output.parent) as draft:
        frames = write_video(draft, file_format, pictures(), fps)
        publish(draft, output)
    return frames
