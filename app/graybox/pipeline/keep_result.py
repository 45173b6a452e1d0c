"""Keeping what was measured of a model. Failing to keep it never costs the result."""

from collections.abc import Iterator
from contextlib import contextmanager
from errno import EROFS

from graybox.pipeline.importing.options import Tell
from graybox.store.entries import Entry, GoneError, Score
from graybox.store.profiles import GALLERY
from graybox.store.storage import Storage
from graybox.trees.audit_result import Audit


def keep_result(
    storage: Storage,
    model: Entry,
    tell: Tell,
    score: Score | None = None,
    audit: Audit | None = None,
) -> None:
    """Add the result to the notes of a model in one of the user's profiles, or say why not."""
    if model.profile in (None, GALLERY):
        return
    what, now = "score" if score else "audit", storage.locate(model)
    try:
        if now is None or now.profile == GALLERY:
            raise GoneError.of(model.ref)
        with keeping(what, tell):
            # The held entry is preferred, because it also reaches the copies of a renamed model.
            (model if now.profile == model.profile else now).record_result(score, audit)
    except GoneError:
        tell(
            f"Warning: The {what} could not be kept, "
            f"because {model.ref} was removed or replaced meanwhile."
        )


@contextmanager
def keeping(what: str, tell: Tell) -> Iterator[None]:
    """Tell of a write that fails. A storage may be meant to be read-only, but not to be full."""
    try:
        yield
    except OSError as error:
        if isinstance(error, PermissionError) or error.errno == EROFS:
            tell(f"Warning: The {what} could not be kept, because the storage is read-only.")
        else:
            tell(f"Error: The {what} could not be kept: {error}. Check the storage's free space.")
