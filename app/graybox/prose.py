"""Small pieces of the sentences that users read."""

from collections.abc import Sequence


def listed(parts: Sequence[str], conjunction: str = "and") -> str:
    """Join the parts as a sentence would: "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
