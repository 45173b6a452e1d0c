"""Small pieces of the sentences and tables that users read."""

from collections.abc import Sequence
from sys import maxsize


def listed(parts: Sequence[str], conjunction: str = "and") -> str:
    """Join the parts as a sentence would: "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def listed_clauses(clauses: Sequence[str]) -> str:
    """Join clauses that have commas of their own: "a; b; and c"."""
    return "; and ".join(filter(None, ["; ".join(clauses[:-1]), *clauses[-1:]]))


def counted(count: int, one: str, many: str) -> str:
    """Count things as a sentence would: "1 leaf" or "1,024 leaves"."""
    return f"{count:,} {one if count == 1 else many}"


def some(names: Sequence[str], most: int = 12) -> str:
    """List the first of what may be very many names: "a, b, c, ..."."""
    return ", ".join(names[:most]) + ", ..." * (len(names) > most)


def aligned(rows: Sequence[Sequence[str]], widest: int = maxsize) -> list[str]:
    """Pad the cells into columns. A cell longer than `widest` widens only its own row."""
    widths = [min(max(map(len, column)), widest) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def for_terminal(text: str) -> str:
    """Keep a user's text from breaking a line or steering the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
