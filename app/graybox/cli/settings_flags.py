"""Command-line flags that derive from settings."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated, Any, TypeVar, cast

import typer

from graybox.settings.fields import Settings
from graybox.settings.options import Option, options_of

Command = TypeVar("Command", bound=Callable[..., None])


def flags_of(settings: type[Settings]) -> Callable[[Command], Command]:
    """Return a decorator that gives a command one flag for each setting."""
    return lambda command: with_flags(command, options_of(settings))


def with_flags(command: Command, options: Sequence[Option]) -> Command:
    """Return the command with one more flag for each option.

    The values arrive in the command's `**flags`. A flag that was not typed arrives as None.
    """

    @wraps(command)
    def flagged(**arguments: Any) -> None:
        command(**arguments)

    signature = inspect.signature(command)
    own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
    parameters = [*own, *map(_parameter, options)]
    setattr(flagged, "__signature__", signature.replace(parameters=parameters))  # noqa: B010
    return cast(Command, flagged)


def _parameter(option: Option) -> inspect.Parameter:
    field = option.field
    choices = f" One of: {', '.join(field.choices)}." if field.choices else ""
    default = f"  [default: {option.default_text}]" if option.default_text else ""
    flag = typer.Option(help=option.description + choices + default, show_default=False)
    annotation: Any = Annotated[(str if field.is_steps else field.type) | None, flag]
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(field.name, keyword, default=None, annotation=annotation)
