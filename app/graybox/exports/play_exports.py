"""This module exports figures, pages and videos of a stored tree, as the settings describe them."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from graybox.errors import GrayboxError
from graybox.exports.episode_page import page_of
from graybox.exports.figure_files import FROM_SVG
from graybox.exports.formats import exportable
from graybox.exports.step_figure import WIDTH, StepFigure
from graybox.exports.stored_exports import stored_file
from graybox.play.edits import Edit, Edits
from graybox.play.moment import Moment
from graybox.progress import Progress
from graybox.replay.live_sources import live_source_for
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import Overlay
from graybox.replay.pictures import draw_offscreen
from graybox.settings.exporting import ExportSettings, RecordSettings
from graybox.spaces.arrays import Image
from graybox.store.entries import Entry
from graybox.store.node_names_and_bookmarks import Bookmark
from graybox.store.safe_files import draft_in, publish, write_atomically
from graybox.store.storage import Storage
from graybox.trees.interventions import EditedPolicy, StepDecision


class _Excerpt:
    """An excerpt is the part of a game that the settings name."""

    def __init__(self, loaded: LoadedModel, settings: ExportSettings) -> None:
        draw_offscreen()
        self.loaded = loaded
        self.tree = tree = exportable(self.loaded.policy)
        if (settings.question or 0) > tree.shape.inner:
            raise GrayboxError(
                f"This tree has {tree.shape.inner} questions. Lower --question, or leave it out."
            )
        node = settings.question and settings.question - 1
        self._overlay = Overlay(node=node, overlay=settings.overlay)
        in_mode = () if settings.mode in (None, tree.mode) else (Edit(0, mode=settings.mode),)
        self._edited_policy = EditedPolicy(tree, (*in_mode, *_parsed_edits(settings.edits)))
        edits, first = self._edited_policy.schedule.edits, settings.step or 0
        self._mode = self._edited_policy.schedule.at(first).mode or tree.mode
        self.opening = Bookmark("", settings.seed, first, edits, node).showing(settings.overlay)
        self._source = live_source_for(self.loaded)
        self._max_steps = settings.steps or self._source.excerpt_steps

    def steps(self) -> Iterator[tuple[Moment, StepDecision]]:
        return self._source.excerpt(
            self.opening.seed, self._edited_policy, self.opening.step, self._max_steps
        )

    def figure(self, zoom: float = 1) -> StepFigure:
        return StepFigure(self.loaded, self._overlay, self._mode, zoom, self.opening.edits)


def _parsed_edits(text: str | None) -> Edits:
    try:
        edits: Edits = msgspec.json.decode(text or "[]", type=Edits)
    except msgspec.DecodeError as error:
        raise GrayboxError(
            f"--edits is no list of what-ifs: {error}. "
            "Copy it whole, with its quotes, from the viewer's Keep tab."
        ) from None
    return edits


def export_play(
    loaded: LoadedModel, file_format: str, settings: ExportSettings, output: Path | None
) -> bytes:
    """Return a page or a picture, and write it to `output` if that is given.

    A picture shows the tree alone, unless a setting asks for its play.
    """
    excerpt = _Excerpt(loaded, settings)
    if file_format == "html":
        content = page_of(loaded, excerpt.opening, excerpt.steps())
    elif settings == ExportSettings():
        content = stored_file(loaded, file_format)
    else:
        step = next(excerpt.steps())
        svg = excerpt.figure().svg(*step)
        content = FROM_SVG[file_format](svg)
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

    excerpt = _Excerpt(LoadedModel(storage, entry), settings)
    figure = excerpt.figure(settings.width / WIDTH)
    # Playing is far quicker than filming, and the progress bar needs the length.
    steps = list(excerpt.steps())

    def pictures() -> Iterator[Image]:
        for done, (moment, decision) in enumerate(steps, start=1):
            yield figure.pixels(moment, decision)
            progress("Filming", done, len(steps), "")

    fps = settings.fps or excerpt.tree.env.display.fps
    with draft_in(output.parent) as draft:
        frames = write_video(draft, file_format, pictures(), fps)
        publish(draft, output)
    return frames
