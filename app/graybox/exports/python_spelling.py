"""Constants, names and ready-made parts, spelt as Python source.

Names from users enter a file only as literals, or reduced to identifiers.
"""

import keyword
import re
import unicodedata
from collections.abc import Sequence
from importlib.resources import files
from pprint import pformat
from typing import Any

_RESERVED_NAMES = (
    *("observation", "float", "map", "margins", "leaves", "features", "action_masks"),
    *("clip", "combine", "best", "softmax", "round", "first_legal", "decode", "mean_of"),
)


def template(name: str) -> str:
    return "\n" + (files(__package__) / "python_parts" / f"{name}.py.txt").read_text("utf-8")


def constant(name: str, value: Any) -> str:
    return f"{name} = {pformat(value, width=96, compact=True, sort_dicts=False)}"


def long_text(name: str, text: str) -> str:
    pieces = (f"\n    {text[i : i + 88]!r}" for i in range(0, len(text), 88))
    return f"{name} = ({''.join(pieces)}\n)"


def identifier(name: str) -> str:
    """Reduce a name to its Latin letters and its digits, which may leave nothing."""
    return "_".join(re.findall("[a-z0-9]+", unicodedata.normalize("NFKD", name).lower()))


def identifiers(names: Sequence[str]) -> list[str]:
    chosen: dict[str, None] = {}
    for name in names:
        word = identifier(name)
        word = word if word[:1].isalpha() else f"x{word}"
        while keyword.iskeyword(word) or word in _RESERVED_NAMES or word in chosen:
            word += "_"
        chosen[word] = None
    return list(chosen)
