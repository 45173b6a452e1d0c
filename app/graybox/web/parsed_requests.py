"""Reading a request from the page, which may hold anything."""

from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from graybox.errors import GrayboxError
from graybox.settings.verbs import MAX_SEED, MAX_STEP
from graybox.trees.revisions import MAX_REVISIONS

_Request = TypeVar("_Request", bound=Struct)


def parsed(message: Any, kind: type[_Request]) -> _Request:
    try:
        return msgspec.convert(message or {}, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        remedy = "Check the link or the message."
        if "`$.seed`" in str(error) or "`$.step`" in str(error):
            raise GrayboxError(
                f"A seed is a whole number from 0 to {MAX_SEED:,}, "
                f"and a step one from 0 to {MAX_STEP:,}."
            ) from None
        if "`$.revisions`" in str(error):
            remedy = f"A draft is a list of at most {MAX_REVISIONS} changes. Save it, and go on."
        raise GrayboxError(f"That request cannot be read: {str(error)[:200]}. {remedy}") from None
