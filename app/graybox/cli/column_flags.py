"""The flags that say what the columns of a log are."""

from typing import Annotated, Any

import typer


def _columns(text: str) -> Any:
    return typer.Option(metavar="A,B,...", help=text)


ActionColumn = Annotated[list[str] | None, _columns("The log's column or columns of the action.")]
RewardColumn = Annotated[
    str | None, typer.Option(metavar="A", help="The log's column of the reward.")
]
EpisodeColumn = Annotated[
    list[str] | None, _columns("The log's columns that name each episode, or flag its end.")
]
Features = Annotated[list[str] | None, _columns("The log's only features, in this order.")]
Categories = Annotated[list[str] | None, _columns("The log's columns whose numbers are labels.")]
Ignore = Annotated[list[str] | None, _columns("The log's columns to leave out.")]
Continuous = Annotated[
    bool, typer.Option("--continuous", help="Read a log's whole numbers as continuous actions.")
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet that holds the log.")]
Decimal = Annotated[
    str | None, typer.Option(metavar="MARK", help="The log's decimal mark, if that is in doubt.")
]
