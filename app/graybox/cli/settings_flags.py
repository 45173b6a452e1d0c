"""Command-line flags that derive from a settings struct."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer

from graybox.settings.fields import Settings, describe_fields

Command = TypeVar("Command", bound=Callable[..., None])


def flags_of(settings: type[Settings]) -> Callable[[Command], Command]:
    """Give a command one flag per setting. They arrive in its `**flags`, as None when not typed."""

    def add_flags(command: Command) -> Command:
        signature = inspect.signature(command)
        parameters = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        for field in describe_fields(settings):
            choices = f" One of: {', '.join(field.choices)}." if field.choices else ""
            default = "" if field.default in (None, "") else f"  [default: {field.default}]"
            option = typer.Option(help=field.description + choices + default, show_default=False)
            annotation: Any = Annotated[(str if field.is_steps else field.type) | None, option]
            keyword = inspect.Parameter.KEYWORD_ONLY
            parameters.append(
                inspect.Parameter(field.name, keyword, default=None, annotation=annotation)
            )
        setattr(command, "__signature__", signature.replace(parameters=parameters))  # noqa: B010
        return command

    return add_flags
