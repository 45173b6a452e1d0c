"""The commands that play a model: evaluate and web."""

from math import sqrt
from typing import Annotated, Any

import msgspec
import typer

from graybox.cli.arguments import Json, Ref, StorageFolder, open_storage
from graybox.cli.flags import flags_of
from graybox.cli.output import print_json, progress_bars, suggest
from graybox.settings.fields import parse_settings
from graybox.settings.verbs import EvaluateSettings

app = typer.Typer()

_PANEL = "Play"


@app.command(rich_help_panel=_PANEL)
@flags_of(EvaluateSettings)
def evaluate(ref: Ref, storage: StorageFolder = None, json: Json = False, **flags: Any) -> None:
    """Score an oracle or a tree on whole games."""
    from graybox.pipeline.evaluate import evaluate

    settings = parse_settings(EvaluateSettings, flags)
    model = open_storage(storage).resolve(ref)
    with progress_bars() as progress:
        result = evaluate(model, settings, progress)
    if json:
        print_json({"ref": model.ref, **msgspec.to_builtins(result)})
    else:
        games = result.episodes
        error = f", standard error {result.std / sqrt(games - 1):.1f}" if games > 1 else ""
        typer.echo(
            f"{model.ref} on {result.env}, mode {result.mode}, "
            f"seeds {result.seed} to {result.seed + games - 1}\n"
            f"mean {result.mean:.1f}{error}, std {result.std:.1f}, "
            f"from {min(result.returns):g} to {max(result.returns):g}"
        )
    suggest("web", storage=storage)


@app.command(rich_help_panel=_PANEL)
def web(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8421,
    browser: Annotated[bool, typer.Option(help="Open the viewer in your browser.")] = True,
    storage: StorageFolder = None,
) -> None:
    """Serve the viewer, on this machine only."""
    import webbrowser
    from threading import Thread

    from graybox.web.server import make_viewer

    server = make_viewer(open_storage(storage), port)
    url = f"http://{server.host}:{server.port}/"
    typer.echo(f"Graybox is at {url} (Ctrl-C stops it)")
    if browser:
        # Some browsers block until they close.
        Thread(target=webbrowser.open, args=[url], daemon=True).start()
    server.serve_forever()
