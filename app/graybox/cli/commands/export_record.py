"""The commands that write a model to a file for use elsewhere: export and record."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graybox.cli.arguments import Force, Json, Modules, Ref, StorageFolder, check_free, open_storage
from graybox.cli.output import print_json
from graybox.cli.settings_flags import flags_of
from graybox.errors import GrayboxError, one_of
from graybox.prose import listed
from graybox.settings.exporting import (
    BINARY_FORMATS,
    EXPORT_FORMATS,
    FIGURE_FORMATS,
    VIDEO_FORMATS,
    ExportSettings,
    RecordSettings,
)
from graybox.settings.fields import parse_settings
from graybox.terminal import progress_bars, tell

app = typer.Typer()

_FORMATS_THAT_SHOW_PLAY = ("pdf", "svg", "png", "html")


@app.command()
@flags_of(ExportSettings)
def export(
    ref: Ref,
    file_format: Annotated[
        str | None,
        typer.Option(
            "--format",
            help=f"One of {', '.join(EXPORT_FORMATS)}. If left out, the file's suffix decides.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The file to write, if not stdout."),
    ] = None,
    force: Force = False,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Write a tree as code, ONNX, text or a figure, a step as a figure, or a game as a web page."""
    from graybox.exports.formats import (
        exportable,
        file_of,
        format_for,
        rule_warnings,
        suffix_notice,
    )
    from graybox.store.load_model import load_model
    from graybox.store.safe_files import write_atomically

    settings = parse_settings(ExportSettings, flags)
    if output and not file_format and output.suffix.lower()[1:] in VIDEO_FORMATS:
        raise GrayboxError(f"`gray export` makes no video. Use `gray record {ref} -o {output}`.")
    chosen_format = one_of(file_format or format_for(output), EXPORT_FORMATS, "format")
    typed_flags = [name for name, value in flags.items() if value is not None]
    if typed_flags and chosen_format not in _FORMATS_THAT_SHOW_PLAY:
        raise GrayboxError(
            f"--{typed_flags[0]} is for the formats {listed(_FORMATS_THAT_SHOW_PLAY)}. "
            "Leave it out."
        )
    if chosen_format in BINARY_FORMATS and not output:
        raise GrayboxError(f"{chosen_format.upper()} is no text. Name its file with --output.")
    store = open_storage(storage)
    entry = store.resolve(ref)
    check_free(output, force)
    if chosen_format in (*FIGURE_FORMATS, "html"):
        from graybox.exports.play_exports import export_play
        from graybox.replay.loaded_model import LoadedModel

        loaded = LoadedModel(store, entry)
        model = loaded.policy
        content = export_play(loaded, chosen_format, settings, output)
    else:
        model = load_model(entry)
        content = file_of(exportable(model), chosen_format)
        if output:
            write_atomically(output, content)
    if not file_format and (notice := suffix_notice(output)):
        tell(notice)
    for warning in rule_warnings(model):
        tell(f"Warning: {warning}")
    if json:
        result = {"output": str(output)} if output else {"content": content.decode()}
        print_json({"ref": entry.ref, "format": chosen_format, **result})
    else:
        typer.echo(f"Wrote {output}" if output else content.decode().removesuffix("\n"))


@app.command()
@flags_of(RecordSettings)
def record(
    ref: Ref,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The file to write, if not NAME.mp4."),
    ] = None,
    file_format: Annotated[
        str | None,
        typer.Option("--format", help="Either mp4 or gif. If left out, the file's suffix decides."),
    ] = None,
    force: Force = False,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Film a tree's game, beside the tree and its path, as MP4 or GIF."""
    settings = parse_settings(RecordSettings, flags)
    suffix = output.suffix[1:] if output else ""
    chosen_format = one_of(file_format or suffix or "mp4", VIDEO_FORMATS, "video format")
    store = open_storage(storage)
    entry = store.resolve(ref)
    output = output or Path(f"{entry.name}.{chosen_format}")
    check_free(output, force)

    from graybox.exports.play_exports import record_video

    with progress_bars() as progress:
        frames = record_video(store, entry, chosen_format, settings, output, progress)
    if json:
        print_json(
            {"ref": entry.ref, "format": chosen_format, "output": str(output), "frames": frames}
        )
    else:
        typer.echo(f"Wrote {output}, of {frames:,} steps")
