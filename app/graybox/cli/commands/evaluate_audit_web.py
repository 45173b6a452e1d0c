"""The commands that play a model: evaluate, audit and web."""

from pathlib import Path
from tempfile import TemporaryDirectory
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
    typed_env,
)
from graybox.cli.output import print_json, suggest, tell_last
from graybox.cli.settings_flags import flags_of
from graybox.pipeline.importing.typed_options import parse_env_kwargs
from graybox.settings.fields import parse_settings
from graybox.settings.verbs import DEFAULT_PORT, AuditSettings, EvaluateSettings, ServerSettings
from graybox.terminal import progress_bars, tell

app = typer.Typer()


@app.command()
@flags_of(EvaluateSettings)
def evaluate(
    ref: Ref,
    env_kwargs: EnvKwargs = None,
    oracle: Annotated[
        bool, typer.Option(help="Let a tree's oracle play too, if `info` has figures to compare.")
    ] = True,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Score an oracle, a tree or a text of rules on whole games, or on test images."""
    from graybox.analysis.classification import Classification
    from graybox.cli.score_report import describe_classes, describe_games
    from graybox.pipeline.evaluate import evaluate
    from graybox.pipeline.importing.options import ImportOptions
    from graybox.store.profiles import Profile
    from graybox.store.rules_file import holds_rules

    settings = parse_settings(
        EvaluateSettings, flags, {"env": flags["env"] and typed_env(flags["env"])}
    )
    store, kwargs = open_storage(storage), parse_env_kwargs(env_kwargs)
    unkept: list[str] = []
    with TemporaryDirectory(prefix="graybox-") as folder:
        if holds_rules(Path(ref)):
            # A stored model need not wait for the reader of rules to load.
            from graybox.pipeline.importing.rules import import_rules

            options = ImportOptions(settings.env, kwargs)
            model = import_rules(Profile("", Path(folder)), Path(ref), options, None, tell)
        else:
            model = store.resolve(ref)
            ref = model.ref
        with progress_bars() as progress:
            result = evaluate(
                store, model, settings, kwargs, progress, with_oracle=oracle, tell=unkept.append
            )
    if json:
        print_json({"ref": ref, **msgspec.to_builtins(result)})
    elif isinstance(result, Classification):
        typer.echo(describe_classes(ref, result))
    else:
        typer.echo(describe_games(ref, result))
    tell_last(unkept)
    suggest("web", storage=storage, modules=modules)


@app.command()
@flags_of(AuditSettings)
def audit(
    ref: Ref,
    oracle: Annotated[
        str | None, typer.Option(help="The model to compare it with, if not its own oracle.")
    ] = None,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Test what a tree relies on, and how far it speaks for its oracle."""
    from graybox.cli.audit_report import describe_audit
    from graybox.pipeline.audit import audit_entry

    settings = parse_settings(AuditSettings, flags)
    store = open_storage(storage)
    tree, other_oracle = store.resolve(ref), store.resolve(oracle) if oracle else None
    unkept: list[str] = []
    with progress_bars() as progress:
        result = audit_entry(store, tree, other_oracle, settings, progress, tell=unkept.append)
    if json:
        print_json({"ref": tree.ref, **msgspec.to_builtins(result)})
    else:
        typer.echo(describe_audit(tree.ref, result))
    tell_last(unkept)
    suggest("web", storage=storage, modules=modules)


@app.command()
@flags_of(ServerSettings)
def web(
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port. 0 takes any free one.")
    ] = DEFAULT_PORT,
    browser: Annotated[bool, typer.Option(help="Open the viewer in your browser.")] = True,
    modules: Modules = None,
    storage: StorageFolder = None,
    **flags: Any,
) -> None:
    """Serve the viewer, the Lab and the reports."""
    server_settings = parse_settings(ServerSettings, flags)

    from graybox.web.server import serve

    serve(
        open_storage(storage),
        port,
        None,
        browser=browser,
        tell=typer.echo,
        server_settings=server_settings,
    )
