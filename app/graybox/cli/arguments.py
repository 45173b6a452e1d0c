"""Arguments and options that several commands share."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graybox.errors import GrayboxError

if TYPE_CHECKING:
    from graybox.store.storage import Storage

MAX_STEPS = 1_000_000_000

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Name = Annotated[str | None, typer.Option(help="Name for the result.")]
Ref = Annotated[str, typer.Argument(metavar="REF", help="NAME, PROFILE/NAME or a path.")]
StorageFolder = Annotated[
    Path | None,
    typer.Option(
        "--storage",
        help="Folder of your profiles, if not ./storage or $GRAYBOX_STORAGE.",
        metavar="FOLDER",
    ),
]


def parse_steps(text: str) -> int:
    """A count as people type it: 100000, 100_000, 100,000, 1e5, 100k or 0.1M."""
    number = r"\d{1,3}(?:[,_]\d{3})+|\d+(?:\.\d+)?(?:e\d{1,2})?"
    match = re.fullmatch(rf"({number})([km]?)", text.lower())
    if match:
        steps = float(match[1].replace(",", "")) * {"": 1, "k": 1e3, "m": 1e6}[match[2]]
        # 100.000 is a hundred thousand to some and a hundred to others.
        ambiguous = re.fullmatch(r"\d+\.\d+", text)
        if not ambiguous and 1 <= steps <= MAX_STEPS and abs(steps - round(steps)) < 1e-6:
            return round(steps)
    raise GrayboxError(
        f"STEPS must be a whole number from 1 to {MAX_STEPS:,}, such as 100000 or 2M, not {text!r}."
    )


def wrong_count(usage: str, example: str) -> GrayboxError:
    return GrayboxError(f"The arguments are: {usage}. For example: {example}")


def open_storage(folder: Path | None) -> "Storage":
    from graybox.store.storage import Storage

    return Storage(folder)
