"""The commands that play a model: evaluate and web."""

from math import sqrt
from typing import Annotated, Any

import msgspec
import typer

from graybox.cli.arguments import (
    EnvKwargs,
    Json,
    Modules,
    Ref,
    StorageFolder,
    open_storage,
    parse_env_kwargs,
    typed_env,
)
from graybox.cli.flags import flags_of
from graybox.cli.output import print_json, progress_bars, suggest
from graybox.settings.fields import parse_settings
from graybox.settings.verbs import EvaluateSettings

app = typer.Typer()


@app.command()
@flags_of(EvaluateSettings)
def evaluate(
    ref: Ref,
    env_kwargs: EnvKwargs = None,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Score an oracle or a tree on whole games."""
    from graybox.pipeline.evaluate import evaluate

    settings = parse_settings(
        EvaluateSettings, flags, {"env": flags["env"] and typed_env(flags["env"])}
    )
    model = open_storage(storage).resolve(ref)
    with progress_bars() as progress:
        result = evaluate(model, settings, parse_env_kwargs(env_kwargs), progress)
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
    suggest("web", storage=storage, modules=modules)


@app.command()
def web(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8421,
    browser: Annotated[bool, typer.Option(help="Open the viewer in your browser.")] = True,
    modules: Modules = None,
    storage: StorageFolder = None,
) -> None:
    """Serve the viewer, on this machine only."""
    from graybox.web.server import serve

    serve(open_storage(storage), port, None, browser=browser, tell=typer.echo)
