"""The commands that look after what is stored: list, show and remove."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer
from rich.table import Column, Table

from graybox.cli.arguments import Json, Modules, Ref, StorageFolder, open_storage
from graybox.cli.output import print_facts, print_json, tell_last, warn_of_dependants
from graybox.terminal import console, progress_bars, tell
from graybox.trees.audit_result import score_places

if TYPE_CHECKING:
    from graybox.store.entries import Entry
    from graybox.store.summaries import Summary

app = typer.Typer()


@app.command("list")
def list_items(
    profile: Annotated[
        str | None, typer.Argument(help="The profile, if not the current one.")
    ] = None,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
) -> None:
    """List a profile's oracles, datasets and trees."""
    from graybox.store.summaries import list_profile

    store = open_storage(storage)
    listing = list_profile(store, store.profile(profile))
    for problem in listing.problems:
        tell(f"Skipped: {problem}")
    if json:
        print_json(listing.items)
    elif listing.items:
        columns = (
            Column(title, overflow="fold") for title in ("Ref", "Kind", "Environment", "Size")
        )
        table = Table(*columns, Column("Score", justify="right"), box=None, pad_edge=False)
        for item in listing.items:
            table.add_row(item.ref, item.kind, item.env or item.game, _size(item), _score(item))
        console().print(table)
    else:
        tell(
            f"Profile {listing.profile} has nothing yet. `gray import` or `gray train` adds an "
            "oracle, and `gray list gallery` shows the bundled models."
        )


@app.command()
def show(
    ref: Ref,
    captions: Annotated[
        bool,
        typer.Option(
            "--captions", help="Play a tree on Atari pixels, to caption its questions afresh."
        ),
    ] = False,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
) -> None:
    """Say what a model or dataset is, and how it was made."""
    from graybox.cli.caption_report import caption_facts, describe_captions
    from graybox.pipeline.captions import measure_captions, stored_captions
    from graybox.store.summaries import summarise

    store = open_storage(storage)
    entry = store.resolve(ref)
    summary = summarise(store, entry)
    reading = stored_captions(store, entry)
    unkept: list[str] = []
    if captions:
        with progress_bars() as progress:
            reading = measure_captions(store, entry, progress, unkept.append)
    if json:
        print_json(msgspec.to_builtins(summary) | (caption_facts(reading) if reading else {}))
    else:
        _print_summary(summary, entry)
        if reading:
            typer.echo(f"\n{describe_captions(reading)}")
    tell_last(unkept)


def _print_summary(summary: "Summary", entry: "Entry") -> None:
    facts: dict[str, Any] = msgspec.to_builtins(summary)
    facts.pop("search", None)
    if summary.audit:
        facts["audit"] = f"{summary.audit.badge}. {' '.join(summary.audit.summary)}"
    if size := summary.complexity:
        facts["complexity"] = (
            f"{summary.tree_size}; Φ {size.phi_longest:.4f} by the longest path, "
            f"{size.phi_shortest:.4f} by the shortest, {size.phi_mean:.4f} by the mean; "
            f"{size.nodes:,} nodes, {size.parameters:,} parameters, {size.non_zero:,} not zero"
        )
    print_facts(facts)
    if summary.kind == "tree":
        from graybox.cli.search_report import describe_tree
        from graybox.store.load_model import load_model

        if description := describe_tree(load_model(entry), entry.ref):
            typer.echo(description)


@app.command()
def remove(
    ref: Ref,
    storage: StorageFolder = None,
    json: Json = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask on a terminal.")] = False,
) -> None:
    """Delete one model or dataset, and name what relies on it."""
    from graybox.store.dependants import dependants_of

    store = open_storage(storage)
    entry = store.resolve(ref)
    store.check_removable(entry)
    warn_of_dependants(entry.ref, dependants_of(store, entry))
    if not yes and sys.stdin.isatty():
        typer.confirm(f"Delete {entry.ref}?", abort=True, err=True)
    store.remove(entry)
    if json:
        print_json({"removed": entry.ref})
    else:
        typer.echo(f"Removed {entry.ref}")


def _score(item: "Summary") -> str:
    if not item.score:
        return ""
    places = score_places(item.score.mean, item.score.std)
    return f"{item.score.mean:z,.{places}f}{' %' * bool(item.image_size)}"


def _size(item: "Summary") -> str:
    if item.tree_size:
        return item.tree_size
    if item.test_images:
        return f"{item.steps:,} images"
    return f"{item.steps:,} steps" if item.steps else item.algo or ""
