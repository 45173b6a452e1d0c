"""Reading the options of an import as people type them, after a flag or into a field."""

import ast
import json
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from graybox.errors import GrayboxError

if TYPE_CHECKING:
    from graybox.envs.record import WrapperRecord


def parse_wrappers(texts: list[str] | None) -> tuple["WrapperRecord", ...]:
    """Parse each `NAME` or `NAME:OPTIONS`, whose options are written as `--env-kwargs` are."""
    from graybox.envs.record import WrapperRecord

    parts = (text.partition(":") for text in texts or ())
    return tuple(
        WrapperRecord(name.strip(), parse_env_kwargs([options] if options else [], "--wrapper"))
        for name, _, options in parts
    )


def split_names(text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",")]


def parse_env_kwargs(texts: list[str] | None, flag: str = "--env-kwargs") -> dict[str, Any]:
    """Parse JSON, a Python dict, pairs such as `g=9.8,wind=true`, or the RL Zoo's `g:9.8`."""
    kwargs: dict[str, Any] = {}
    for text in texts or ():
        if isinstance(whole := _literal(text), dict):
            kwargs |= whole
            continue
        for pair in re.split(r"[,\s]+(?=\w+\s*[=:])", text.strip()):
            match = re.fullmatch(r"([^\W\d]\w*)\s*[=:]\s*(.+)", pair)
            if match is None:
                raise GrayboxError(
                    f"{flag} cannot be read at {pair!r}. Write KEY=VALUE, such as g=9.8, "
                    "or JSON, such as '{\"g\": 9.8}'."
                )
            kwargs[match[1]] = _literal(match[2])
    return kwargs


def _literal(text: str) -> Any:
    """Parse the text as JSON or as a Python literal. If it is neither, return it unchanged."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(SyntaxError, TypeError, ValueError):
            return parse(text)
    return text
