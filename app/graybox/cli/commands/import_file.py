"""The command that brings in a file from outside Graybox."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from graybox.cli.arguments import (
    Json,
    Modules,
    Name,
    StorageFolder,
    open_storage,
)
from graybox.cli.import_flags import GivenOptions, with_import_flags
from graybox.cli.output import announce, suggest
from graybox.terminal import tell

app = typer.Typer()


@app.command("import")
@with_import_flags
def import_file(
    path: Annotated[
        Path,
        typer.Argument(
            help="An SB3 zip, a Zoo folder, an ONNX policy, hf:OWNER/NAME, IDX images, a text of "
            "rules, or a log: CSV, JSON Lines, Parquet, Excel, NPZ or a Minari dataset."
        ),
    ],
    *,
    given_options: GivenOptions,
    like: Annotated[
        str | None,
        typer.Option(metavar="TREE", help="The model that lends rules its environment and view."),
    ] = None,
    modules: Modules = None,
    name: Name = None,
    storage: StorageFolder = None,
    json: Json = False,
) -> None:
    """Bring in an agent, rules, logged play or MNIST. No code in it is run."""
    from graybox.pipeline.importing.any_file import import_path
    from graybox.pipeline.next_steps import after_import
    from graybox.store.load_model import load_model

    options = given_options()
    store = open_storage(storage)
    lender = store.resolve(like) if like else None
    options = replace(options, like=load_model(lender) if lender else None)
    entry = import_path(store.profile(), path, options, name, tell)
    announce(store, entry, json)
    suggest(*after_import(entry, lender), storage=storage, modules=modules)
