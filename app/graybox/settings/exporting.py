"""The formats and the settings of `export` and `record`."""

from typing import Annotated, Literal

from msgspec import Meta

from graybox.settings.domain_defaults import ATARI_DISPLAY, IMAGE_DISPLAY, USUAL_DISPLAY
from graybox.settings.fields import Settings, default_for
from graybox.settings.verbs import MAX_CLIP_STEPS, MAX_SEED, MAX_STEP, Mode

SUFFIXES = {
    "python": (".py",),
    "c": (".c",),
    "onnx": (".onnx",),
    "text": (".txt",),
    "json": (".json",),
    "dot": (".dot", ".gv"),
    "svg": (".svg",),
    "png": (".png",),
    "pdf": (".pdf",),
    "tikz": (".tex", ".tikz"),
    "html": (".html", ".htm"),
}
"""The suffixes that choose each format, with the usual one first."""
EXPORT_FORMATS = tuple(SUFFIXES)
BINARY_FORMATS = ("onnx", "png", "pdf")
FIGURE_FORMATS = ("svg", "png", "pdf", "tikz")
VIDEO_FORMATS = ("mp4", "gif")


class ExportSettings(Settings, frozen=True):
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED, description="The seed of the game.")] = 0
    step: Annotated[
        Annotated[int, Meta(ge=0, le=MAX_STEP)] | None,
        Meta(description="The step that a figure shows, or the first step of a replay."),
    ] = None
    steps: Annotated[
        Annotated[int, Meta(ge=1, le=MAX_CLIP_STEPS)] | None,
        Meta(description="The number of steps in a replay, if not the whole game or 100 images."),
    ] = None
    question: Annotated[
        Annotated[int, Meta(ge=1, le=2**20)] | None,
        Meta(description="The question to lay over the game, if not each step's closest call."),
    ] = None
    overlay: Annotated[
        Literal["weights", "evidence", "none"],
        Meta(description="Show where that question looks, or what tipped its answer."),
    ] = "weights"
    mode: Annotated[
        Mode | None, Meta(description="The mode to play in, if not the tree's own.")
    ] = None
    edits: Annotated[
        str | None,
        Meta(description="The what-ifs to play under, as JSON from the viewer's Keep tab."),
    ] = None


class RecordSettings(ExportSettings, frozen=True):
    fps: Annotated[
        Annotated[int, Meta(ge=1, le=50)] | None,
        Meta(description="The number of steps shown each second."),
        default_for(usual=USUAL_DISPLAY.fps, atari=ATARI_DISPLAY.fps, images=IMAGE_DISPLAY.fps),
    ] = None
    width: Annotated[
        int, Meta(ge=320, le=3840, description="The width of the video, in pixels.")
    ] = 1280
