"""The command that compares two models of one environment."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from graybox.cli.arguments import (
    EnvKwargs,
    Json,
    Modules,
    StorageFolder,
    open_storage,
    typed_env,
)
from graybox.cli.output import print_json
from graybox.cli.settings_flags import flags_of
from graybox.pipeline.importing.typed_options import parse_env_kwargs
from graybox.settings.comparing import CompareSettings
from graybox.settings.fields import parse_settings
from graybox.terminal import progress_bars, tell

app = typer.Typer()

_HELP = "A stored oracle or tree, or a file of one that `import` takes."


@app.command()
@flags_of(CompareSettings)
def compare(
    a: Annotated[str, typer.Argument(help=_HELP)],
    b: Annotated[str, typer.Argument(help="Another of the same environment.")],
    env: Annotated[
        str | None, typer.Option(metavar="ID", help="The environment, if not the models' own.")
    ] = None,
    env_kwargs: EnvKwargs = None,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Score two models on the same games, and find the states in which they disagree."""
    settings = parse_settings(CompareSettings, flags)

    from graybox.pipeline.compare import compare
    from graybox.pipeline.comparing.report import describe_comparison
    from graybox.pipeline.importing.opened_models import opened_models
    from graybox.pipeline.importing.options import ImportOptions

    options = ImportOptions(env and typed_env(env), parse_env_kwargs(env_kwargs))
    with TemporaryDirectory(prefix="graybox-") as folder:
        models, refs = opened_models(open_storage(storage), [a, b], options, Path(folder), tell)
        with progress_bars() as progress:
            result = compare(models, refs, settings, progress, options.env, options.env_kwargs)
    if json:
        print_json(result)
    else:
        typer.echo(describe_comparison(result))
