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

    The values arrive in the command's `**flags`, or in its argument of that name. A flag that was
    not typed arrives as None.
    """

    @wraps(command)
    def flagged(**arguments: Any) -> None:
        command(**arguments)

    signature = inspect.signature(command)
    names = {option.field.name for option in options}
    named = (p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD)
    own = [p for p in named if p.name not in names]
    parameters = [*own, *map(_parameter, options)]
    setattr(flagged, "__signature__", signature.replace(parameters=parameters))  # noqa: B010
    # Typer prefers the annotations to the signature.
    flagged.__annotations__ = {own.name: own.annotation for own in parameters}
    return cast(Command, flagged)


def _parameter(option: Option) -> inspect.Parameter:
    field = option.field
    choices = f" One of: {', '.join(field.choices)}." if field.choices else ""
    default = f"  [default: {option.default_text}]" if option.default_text else ""
    text, metavar = option.description + choices + default, "TEXT" if field.type is tuple else None
    flag = typer.Option(help=text, metavar=metavar, show_default=False)
    typed: Any = str if field.is_steps else list[str] if field.type is tuple else field.type
    annotation: Any = Annotated[typed | None, flag]
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(field.name, keyword, default=None, annotation=annotation)
