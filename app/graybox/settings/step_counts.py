"""Numbers of steps, as people type them."""

import re

from graybox.errors import GrayboxError

MAX_STEPS = 1_000_000_000


def parse_steps(text: str) -> int:
    """Read a number of steps, such as 100000, 100_000, 100,000, 1e5, 100k or 0.1M."""
    number = r"\d{1,3}(?:[,_]\d{3})+|\d+(?:\.\d+)?(?:e\d{1,2})?"
    match = re.fullmatch(rf"({number})([km]?)", text.lower())
    if match:
        steps = float(match[1].replace(",", "")) * {"": 1, "k": 1e3, "m": 1e6}[match[2]]
        # 100.000 is a hundred thousand to some and a hundred to others.
        ambiguous = re.fullmatch(r"\d+\.\d+", text)
        if not ambiguous and 1 <= steps <= MAX_STEPS and abs(steps - round(steps)) < 1e-6:
            return round(steps)
    raise GrayboxError(
        f"STEPS must be a whole number from 1 to {MAX_STEPS:,}, such as 100000 or 2M, not {text!r}."
    )
