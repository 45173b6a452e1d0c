"""The `gray` command. Commands import their libraries late, so that `--help` answers at once."""

import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from graybox.cli.arguments import StorageFolder
from graybox.cli.commands import (
    evaluate_audit_web,
    export_record,
    import_explain,
    info_profiles,
    list_show_remove,
    run_report,
    train_generate,
)
from graybox.errors import GrayboxError, did_you_mean
from graybox.terminal import tell

BAD_INPUT = 2

app = typer.Typer(
    name="gray",
    help="Distil a reinforcement-learning agent into a small decision tree, and watch it play.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for commands in (
    import_explain,
    train_generate,
    evaluate_audit_web,
    export_record,
    run_report,
    list_show_remove,
    info_profiles,
):
    app.add_typer(commands.app)


@app.callback()
def remember_storage(context: typer.Context, storage: StorageFolder = None) -> None:
    # The flag may stand before the command as well as after it.
    if storage is not None:
        names = getattr(context.command, "commands", {})
        context.default_map = {name: {"storage": storage} for name in names}


@app.command("help")
def show_help(
    context: typer.Context, command: Annotated[str | None, typer.Argument()] = None
) -> None:
    """List the commands, or explain one."""
    names = getattr(context.find_root().command, "commands", {})
    if command is not None and command not in names:
        hint = did_you_mean(command, names)
        raise GrayboxError(f"There is no command {command!r}.{hint} `gray help` lists them.")
    app([command, "--help"] if command else ["--help"], prog_name="gray")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)  # Windows pipes lack Φ.
    try:
        app(prog_name="gray")
    except GrayboxError as error:
        tell(f"Error: {error}")
        sys.exit(BAD_INPUT)
    except OSError as error:
        tell(f"Error: {error}. Check that place, its permissions and its free space.")
        sys.exit(BAD_INPUT)
