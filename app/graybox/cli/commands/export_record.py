"""The commands that write a file to take away: export and record."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graybox.cli.arguments import Force, Json, Modules, Ref, StorageFolder, check_free, open_storage
from graybox.cli.output import print_json
from graybox.cli.settings_flags import flags_of
from graybox.errors import GrayboxError, one_of
from graybox.settings.fields import parse_settings
from graybox.settings.verbs import EXPORT_FORMATS, VIDEO_FORMATS, ExportSettings, RecordSettings
from graybox.terminal import progress_bars

app = typer.Typer()

_SHOW_PLAY = ("svg", "png", "html")


@app.command()
@flags_of(ExportSettings)
def export(
    ref: Ref,
    file_format: Annotated[
        str | None,
        typer.Option("--format", help=f"{', '.join(EXPORT_FORMATS)}. Else by the file's suffix."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="If not to stdout.")
    ] = None,
    force: Force = False,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Write a tree as code, text or a picture, a step as a figure, or a game as a web page."""
    from graybox.exports.formats import export_model, format_for
    from graybox.store.load_model import load_model

    settings = parse_settings(ExportSettings, flags)
    if output and not file_format and output.suffix.lower()[1:] in VIDEO_FORMATS:
        raise GrayboxError(f"`gray export` makes no video. Use `gray record {ref} -o {output}`.")
    chosen = one_of(file_format or format_for(output), EXPORT_FORMATS, "format")
    typed = [name for name, value in flags.items() if value is not None]
    if typed and chosen not in _SHOW_PLAY:
        raise GrayboxError(f"--{typed[0]} is for the formats svg, png and html. Leave it out.")
    if chosen == "png" and not output:
        raise GrayboxError("A PNG is no text. Name its file with --output.")
    store = open_storage(storage)
    entry = store.resolve(ref)
    check_free(output, force)
    if chosen in _SHOW_PLAY:
        from graybox.exports.play_exports import export_play

        content = export_play(store, entry, chosen, settings, output)
    else:
        content = export_model(load_model(entry), chosen, output).encode()
    if json:
        where = {"output": str(output)} if output else {"content": content.decode()}
        print_json({"ref": entry.ref, "format": chosen, **where})
    else:
        typer.echo(f"Wrote {output}" if output else content.decode().removesuffix("\n"))


@app.command()
@flags_of(RecordSettings)
def record(
    ref: Ref,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="If not NAME.mp4.")
    ] = None,
    file_format: Annotated[
        str | None, typer.Option("--format", help="mp4 or gif. Else by the file's suffix.")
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
    chosen = one_of(file_format or suffix or "mp4", VIDEO_FORMATS, "video format")
    store = open_storage(storage)
    entry = store.resolve(ref)
    output = output or Path(f"{entry.name}.{chosen}")
    check_free(output, force)

    from graybox.exports.play_exports import record_video

    with progress_bars() as progress:
        frames = record_video(store, entry, chosen, settings, output, progress)
    if json:
        print_json({"ref": entry.ref, "format": chosen, "output": str(output), "frames": frames})
    else:
        typer.echo(f"Wrote {output}, of {frames:,} steps")
