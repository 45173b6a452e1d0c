"""The `gray` command. Commands import their libraries late, so that `--help` answers at once."""

import sys
from io import TextIOWrapper
from itertools import pairwise
from typing import Annotated

import typer

from graybox.cli.arguments import Modules, StorageFolder
from graybox.cli.commands import (
    check,
    compare,
    distill,
    evaluate_audit_web,
    explain,
    export_record,
    import_file,
    info_profiles,
    list_show_remove,
    objects,
    run_report,
    train_generate,
)
from graybox.errors import GrayboxError, did_you_mean
from graybox.terminal import tell
from graybox.user_modules import import_user_module

BAD_INPUT = 2


def make_app() -> typer.Typer:
    app = typer.Typer(
        name="gray",
        help="Distil a reinforcement-learning agent into a small decision tree, and watch it play.",
        callback=remember_storage,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.command("help")(show_help)
    for commands in (
        import_file.app,
        explain.app,
        train_generate.app,
        objects.app,
        distill.make_app(),
        evaluate_audit_web.app,
        check.app,
        compare.app,
        export_record.app,
        run_report.app,
        list_show_remove.app,
        info_profiles.app,
    ):
        app.add_typer(commands)
    return app


def remember_storage(context: typer.Context, storage: StorageFolder = None) -> None:
    # `--storage` may stand before the command as well as after it.
    if storage is not None:
        names = getattr(context.command, "commands", {})
        context.default_map = {name: {"storage": storage} for name in names}


def show_help(
    context: typer.Context,
    command: Annotated[str | None, typer.Argument()] = None,
    modules: Modules = None,
) -> None:
    """List the commands, or explain one."""
    names = getattr(context.find_root().command, "commands", {})
    if command is not None and command not in names:
        hint = did_you_mean(command, names)
        raise GrayboxError(f"There is no command {command!r}.{hint} `gray help` lists them.")
    make_app()([command, "--help"] if command else ["--help"], prog_name="gray")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)  # Windows pipes lack Φ.
    try:
        _import_fitters(sys.argv[1:])
        make_app()(prog_name="gray")
    except GrayboxError as error:
        tell(f"Error: {error}")
        sys.exit(BAD_INPUT)
    except OSError as error:
        tell(f"Error: {error}. Check that place, its permissions and its free space.")
        sys.exit(BAD_INPUT)


def _import_fitters(arguments: list[str]) -> None:
    """Import the modules that `gray distill` is given with `--import`.

    Such a module may register a fitter, whose flags must exist before any flag is parsed.
    """
    words = [word for argument in arguments for word in argument.split("=", 1)]
    for flag, module in pairwise(words) if "distill" in arguments else ():
        if flag == "--import":
            import_user_module(module)
