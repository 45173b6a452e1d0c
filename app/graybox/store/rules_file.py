"""Telling a text of rules from a log, which may have the same suffix."""

import os
import re
from pathlib import Path

_SUFFIXES = (".txt", ".text", ".rules", ".md", "")
_SAMPLE_BYTES = 2**16
_BRANCH = re.compile(r"(if|elif|els?e?if|else|otherwise)\b(?![,;|_]|\t)", re.I)
_SETTING = re.compile(r"[^,;|\t]+ = |.*#\s*leaf \d|the highest of|\(.*\)$", re.I)
_LINES_FOR_A_BRANCH = 5


def sample_lines(path: Path) -> list[str]:
    """Return the ASCII of a text's first lines, in any encoding, without blanks and comments."""
    if not (path.suffix.lower() in _SUFFIXES and os.path.isfile(path)):
        return []
    with path.open("rb") as file:
        text = file.read(_SAMPLE_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    lines = map(str.strip, re.split(r"[\r\n]", text))
    return [line for line in lines if line and not line.startswith(("#", "//"))]


def holds_rules(path: Path) -> bool:
    """A log is mostly rows of cells. Rules are mostly branches, moves and formulas."""
    lines = sample_lines(path)
    branches = sum(bool(_BRANCH.match(line)) for line in lines)
    others = sum(not (_BRANCH.match(line) or _SETTING.match(line)) for line in lines)
    return bool(lines) and others <= _LINES_FOR_A_BRANCH * branches
