"""Arguments and options that several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graybox.errors import GrayboxError
from graybox.user_modules import import_user_module

if TYPE_CHECKING:
    from graybox.store.storage import Storage

Force = Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Name = Annotated[str | None, typer.Option(help="Name for the result.")]
Ref = Annotated[str, typer.Argument(metavar="REF", help="NAME, PROFILE/NAME or a path.")]
WebPort = Annotated[
    int, typer.Option(min=0, max=65535, help="The port for --web. 0 takes any free one.")
]
WebBrowser = Annotated[bool, typer.Option(help="Let --web open your browser.")]
StorageFolder = Annotated[
    Path | None,
    typer.Option(
        "--storage",
        help="Folder of your profiles, if not ./storage or $GRAYBOX_STORAGE.",
        metavar="FOLDER",
    ),
]


def _import_modules(modules: list[str] | None) -> list[str] | None:
    for module in modules or ():
        import_user_module(module)
    return modules


Modules = Annotated[
    list[str] | None,
    typer.Option(
        "--import",
        metavar="MODULE",
        callback=_import_modules,
        help="Import your module, or .py file, with an environment, a network or a fitter.",
    ),
]
EnvKwargs = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="Arguments of the environment; or one JSON object."),
]
Wrappers = Annotated[
    list[str] | None,
    typer.Option(
        "--wrapper",
        metavar="NAME[:KEY=VALUE,...]",
        help="A wrapper around the environment. Repeat it, innermost first.",
    ),
]
FeatureNames = Annotated[
    str | None, typer.Option(metavar="A,B,...", help="A name for each feature, as in speed (m/s).")
]
ActionNames = Annotated[str | None, typer.Option(metavar="A,B,...", help="A name for each action.")]


def typed_env(text: str) -> str:
    """Return the id in Gymnasium's `module:Env-v0`, and import the module.

    If a function of the module is named instead, return `module:function`. Importing the module is
    safe only because the user typed its name.
    """
    module, colon, env_id = text.rpartition(":")
    _import_modules([module] if colon else None)
    name = Path(module).stem if module.endswith(".py") else module
    return f"{name}:{env_id}" if colon and hasattr(sys.modules[name], env_id) else env_id


def wrong_count(usage: str, example: str) -> GrayboxError:
    """Return the error for a command that was given too many or too few arguments."""
    return GrayboxError(f"The arguments are: {usage}. For example: {example}")


def open_storage(folder: Path | None) -> "Storage":
    from graybox.store.storage import Storage

    return Storage(folder)


def check_free(output: Path | None, force: bool) -> None:
    """Refuse to overwrite an existing file, unless `force` is set."""
    if output and output.exists() and not force:
        raise GrayboxError(f"{output} exists already. Choose another --output, or pass --force.")
