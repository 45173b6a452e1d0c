"""Printing for the commands. Results go to stdout; progress, hints and errors to stderr."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import typer

from graybox.errors import GrayboxError
from graybox.prose import listed
from graybox.terminal import tell

if TYPE_CHECKING:
    from graybox.store.entries import Entry
    from graybox.store.storage import Storage

_MOST_NAMED = 10


def suggest(*command: str, storage: Path | None, modules: list[str] | None = None) -> None:
    """Print the natural next command, with the same `--storage` and `--import` flags."""
    flags = ["--storage", str(storage)] if storage else []
    flags += [word for module in modules or () for word in ("--import", module)]
    tell(f"Next: {shlex.join(['gray', *command, *flags])}")


def announce(storage: "Storage", entry: "Entry", json: bool) -> None:
    """Print a tree's size and where an entry was saved or, with `json`, its whole summary."""
    from graybox.store.summaries import summarise

    summary = summarise(storage, entry)
    if json:
        print_json(summary)
        return
    if summary.tree_size:
        typer.echo(f"The tree has {summary.tree_size}.")
    typer.echo(f"Saved {entry.ref} ({entry.path})")
    if summary.faithful and summary.faithful != entry.ref:
        typer.echo(f"Saved {summary.faithful}, the most faithful short tree")


def tell_last(messages: list[str]) -> None:
    """Tell what was held back until the result was printed. An error among it fails the command."""
    for message in messages:
        if message.startswith("Error: "):
            raise GrayboxError(message.removeprefix("Error: "))
        tell(message)


def warn_of_dependants(leaving: str, dependants: list[str]) -> None:
    named, more = dependants[:_MOST_NAMED], len(dependants) - _MOST_NAMED
    if named:
        tell(f"Warning: {leaving} is used by {listed(named + [f'{more:,} more'] * (more > 0))}.")


def print_json(value: Any) -> None:
    typer.echo(msgspec.json.format(msgspec.json.encode(value)).decode())


def print_facts(facts: dict[str, Any]) -> None:
    """Print one line for each key, with the values aligned."""
    width = max(map(len, facts))
    for key, value in facts.items():
        typer.echo(f"{key:<{width}}  {_in_words(value)}")


def _in_words(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(
            f"{key} ({_in_words(part)})" if isinstance(part, dict) else f"{key} {_in_words(part)}"
            for key, part in value.items()
        )
    if isinstance(value, list | tuple):
        return ", ".join(map(_in_words, value)) or "none"
    return f"{value:g}" if isinstance(value, float) else "none" if value is None else str(value)
