"""The `objects` command, which shows what Graybox finds on a game's screen."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.table import Table

from graybox.cli.arguments import (
    Force,
    Json,
    Modules,
    StorageFolder,
    check_free,
    open_storage,
)
from graybox.cli.output import print_json, suggest
from graybox.cli.settings_flags import flags_of
from graybox.errors import GrayboxError
from graybox.settings.fields import parse_settings
from graybox.settings.objects_settings import ObjectsSettings
from graybox.terminal import console, tell

if TYPE_CHECKING:
    from graybox.pipeline.find_objects import FoundObjects

app = typer.Typer()


@app.command()
@flags_of(ObjectsSettings)
def objects(
    source: Annotated[
        str, typer.Argument(metavar="ENV", help="An Atari id, or a stored model or dataset.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="The picture to write, if not GAME-objects.png."
        ),
    ] = None,
    force: Force = False,
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="Rename a kind of a stored tree. It may be repeated."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="Rename in a copy of this name, and not in place.")
    ] = None,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Show the objects that Graybox finds in an Atari game, or rename those of a tree."""
    seed, names = parse_settings(ObjectsSettings, flags).seed, _parse_renames(rename or [])
    if output and output.suffix.lower() != ".png":
        raise GrayboxError(f"The picture is a PNG. Let --output end in .png, unlike {output}.")
    check_free(output, force)

    from graybox.pipeline.find_objects import find_objects_of, stored_source
    from graybox.pipeline.next_steps import after_objects
    from graybox.pipeline.rename_kinds import rename_kinds
    from graybox.store.safe_files import write_atomically

    store = open_storage(storage)
    entry = stored_source(store, source)
    if names or name is not None:
        entry = rename_kinds(store, entry, names, name)
        tell(f"Saved {entry.ref} ({entry.path})")
    found = find_objects_of(entry or source, seed)
    if not names:
        output = output or _free_picture_path(found.env, force)
    if output:
        write_atomically(output, found.png)
    for doubt in found.doubts:
        tell(f"Warning: {doubt}")
    if json:
        facts = {"env": found.env, "kinds": found.kinds, "doubts": found.doubts}
        print_json({"ref": entry and entry.ref, **facts, "output": output and str(output)})
    else:
        _print_kinds(found)
        if output:
            typer.echo(f"Wrote {output}")
    suggest(*after_objects(store, entry, found.env), storage=storage, modules=modules)


def _parse_renames(texts: list[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for text in texts:
        old, equals, new = (part.strip() for part in text.partition("="))
        if not equals:
            raise GrayboxError(
                f"--rename cannot be read at {text!r}. Write OLD=NEW, such as 'red dot=ball'."
            )
        if old in names:
            raise GrayboxError(f"--rename has {old!r} twice. Give it one new name.")
        names[old] = new
    return names


def _free_picture_path(env_id: str, force: bool) -> Path:
    from graybox.envs.gym_ids import short_id, unversioned
    from graybox.store.names import free_name

    stem = f"{unversioned(short_id(env_id))}-objects"
    return Path(f"{free_name(stem, lambda name: not force and Path(f'{name}.png').exists())}.png")


def _print_kinds(found: "FoundObjects") -> None:
    table = Table("Kind", "Size", "Usually", "", box=None, pad_edge=False)
    for kind in found.kinds:
        table.add_row(kind.name, kind.size_text, kind.count_text, "the player" * kind.is_player)
    console().print(table)
    typer.echo("What random play never shows, or never moves, may be missing.")
