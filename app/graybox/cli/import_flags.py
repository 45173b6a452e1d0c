"""The flags that `import` and `explain` share, which say what a file does not."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from graybox.cli.arguments import (
    ActionNames,
    EnvKwargs,
    FeatureNames,
    Modules,
    Wrappers,
    typed_env,
)
from graybox.cli.settings_flags import Command
from graybox.pipeline.importing.typed_options import parse_env_kwargs, parse_wrappers, split_names

if TYPE_CHECKING:
    from graybox.pipeline.importing.options import ImportOptions

GivenOptions = Callable[..., "ImportOptions"]

Env = Annotated[
    str | None,
    typer.Option(metavar="ID", help="The environment, or MODULE:FUNCTION, if it is not found."),
]
Stats = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="VecNormalize's statistics if they are not found, or none."),
]
FrameStack = Annotated[
    int | None, typer.Option(min=1, max=64, help="Stacked observations, if no config.yml says so.")
]
FrameSkip = Annotated[
    int | None, typer.Option(min=1, max=100, help="AtariWrapper's frame_skip, if it was not 4.")
]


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


def with_import_flags(command: Command) -> Command:
    """Return the command with these flags in place of its `given_options`.

    That argument is a function, so that a command can check its own flags before the slow imports.
    Its keywords override what was typed.
    """
    shared, signature = inspect.signature(_import_options).parameters, inspect.signature(command)

    @wraps(command)
    def flagged(**arguments: Any) -> None:
        typed = {name: arguments[name] for name in shared}
        own = {
            name: value
            for name, value in arguments.items()
            if name not in shared or name in signature.parameters
        }
        command(**own, given_options=partial(_import_options, **typed))

    parameters = [own for own in signature.parameters.values() if own.name not in shared]
    at = [own.name for own in parameters].index("given_options")
    parameters[at : at + 1] = shared.values()
    setattr(flagged, "__signature__", signature.replace(parameters=parameters))  # noqa: B010
    # Typer evaluates the annotations, and that of `given_options` names a class not yet imported.
    flagged.__annotations__ = {own.name: own.annotation for own in parameters}
    return cast(Command, flagged)


def _import_options(
    *,
    env: Env = None,
    env_kwargs: EnvKwargs = None,
    modules: Modules = None,
    stats: Stats = None,
    wrappers: Wrappers = None,
    frame_stack: FrameStack = None,
    frame_skip: FrameSkip = None,
    feature_names: FeatureNames = None,
    action_names: ActionNames = None,
    action_column: ActionColumn = None,
    reward_column: RewardColumn = None,
    episode_column: EpisodeColumn = None,
    features: Features = None,
    categories: Categories = None,
    ignore: Ignore = None,
    continuous: Continuous = False,
    sheet: Sheet = None,
    decimal: Decimal = None,
) -> "ImportOptions":
    from graybox.pipeline.importing.options import ImportOptions
    from graybox.store.logs.column_choices import ColumnChoices

    kwargs = parse_env_kwargs(env_kwargs)
    return ImportOptions(
        env and typed_env(env),
        kwargs,
        stats,
        frame_stack,
        split_names(feature_names),
        split_names(action_names),
        parse_wrappers(wrappers),
        frame_skip,
        ColumnChoices.of(
            "command",
            action_column=action_column,
            reward_column=reward_column,
            episode_column=episode_column,
            features=features,
            categories=categories,
            ignore=ignore,
            continuous=continuous,
            sheet=sheet,
            decimal=decimal,
        ),
    )
