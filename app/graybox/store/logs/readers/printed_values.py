"""Reading numbers and arrays from cells, as NumPy, pandas, R and spreadsheets print them."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graybox.spaces.arrays import Array
from graybox.spaces.names import MISSING_WORDS

PADDING = " \t\r\n\"'\N{NO-BREAK SPACE}"
GROUP_SPACES = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
CURRENCIES = "$\N{EURO SIGN}\N{POUND SIGN}\N{YEN SIGN}"

_MISSING = "|".join(
    [*MISSING_WORDS, r"none|nil|[-+]?(nan|inf|infinity)|[-?.\x{2013}\x{2014}]+|#[\w/]+[!?]?"]
)
_KEYWORDS = r",\s*(dtype|device|grad_fn|requires_grad|shape)=.*"
_CALL = r"[a-z][\w.]*\("
_RESPELLINGS = (
    (rf"(?s){_KEYWORDS}\)$", ")"),
    (rf"^({_CALL})?[\[\s]*([^()\[\]]*?)[\]\s]*\)$", r"\2"),
    (r"^\[+\s*(.*?)\s*\]+$", r"\1"),
    (r"^(np\.)?true_?$", "1"),
    (r"^(np\.)?false_?$", "0"),
    (r"^[\x{2212}\x{2013}]\s*(\S)", r"-\1"),
    (rf"\s*[{CURRENCIES}]\s*", ""),
    (r"^\((.*)\)$", r"-\1"),  # An account's negative number.
    (r"^(.*\d)-$", r"-\1"),
    (r"[\s\x{a0}\x{202f}]*%$", "e-2"),
)
_ARRAY = re.compile(rf"(?is)({_CALL})?\[.*\].*|c\(.*\)|\(.*(,\s.*|\d\s+[-\d].*|,)\)|\(.*,.*,.*\)")
_TIME = re.compile(
    r"(?i)(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.](\d\d?|[a-z]{3})[-/.]\d{2,4})([,T\s].*)?"
    r"|.*\d:\d\d(:\d\d.*|\s*[ap]m)?"
)
_TIME_OF_DAY = re.compile(r"(?i)\s*(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*(?:([ap])m)?\s*")
_KEY = re.compile(r"""['"]([\w .-]+)['"]:""")
_WITH_UNIT = re.compile(r"[-+]?[\d.,]*\d(\s*[^\W\d_][^\d\s]{0,7}|\s*°\w?)")


def as_array(numbers: pa.Array) -> Array:
    """Return Arrow's numbers as NumPy's, with NaN for a missing one."""
    if numbers.null_count or pa.types.is_boolean(numbers.type) or not len(numbers):
        converted: Array = numbers.to_numpy(zero_copy_only=False)
        return converted
    return np.from_dlpack(numbers)  # Unlike `to_numpy`, this does not wait for pandas to load.


def matching(cells: pa.Array, pattern: str) -> Array:
    """Tell for each cell whether the whole of it matches."""
    found = pc.match_substring_regex(cells, f"^(?:{pattern})$")
    return as_array(found.cast(pa.uint8())).astype(bool)


def is_array(cell: str) -> bool:
    return bool(_ARRAY.fullmatch(cell))


def is_time(cell: str) -> bool:
    return bool(_TIME.fullmatch(cell))


def hours_in(cell: str | None) -> float:
    """Return the hours since midnight of a time such as `6:30 PM`, or NaN for anything else."""
    if not (match := _TIME_OF_DAY.fullmatch(cell or "")):
        return np.nan
    hours = int(match[1]) % 12 + 12 * (match[4].lower() == "p") if match[4] else int(match[1])
    return hours + int(match[2]) / 60 + float(match[3] or 0) / 3600


def shared_unit(cells: list[str]) -> str:
    """Return the unit that follows the number in every cell, as in `12 kg`, if one does."""
    units = {match[1].strip() if (match := _WITH_UNIT.fullmatch(cell)) else "" for cell in cells}
    return units.pop() if len(units) == 1 else ""


def numbers_in(cells: pa.Array, decimal_mark: str, unit: str = "") -> tuple[Array, Array]:
    """Return each cell's number or NaN, and the places of the cells that hold something else."""
    if decimal_mark == ".":
        with suppress(pa.ArrowInvalid):
            cells[:9].cast(pa.float64())  # It takes long to fail on many cells.
            return as_array(cells.cast(pa.float64())), np.zeros(0, np.int64)
    cells = pc.utf8_trim(cells.fill_null(""), PADDING)
    numbers, is_plain = _plain_numbers(cells, decimal_mark)
    others = np.flatnonzero(~is_plain)
    spellings = cells.take(others).dictionary_encode()
    respelt = _respelt(spellings.dictionary, decimal_mark, unit)
    found, is_number = _plain_numbers(respelt, decimal_mark)
    places = as_array(spellings.indices)
    numbers[others] = found[places]
    return numbers, others[~(is_number | matching(respelt, _MISSING))[places]]


def arrays_in(cells: pa.Array) -> pa.ListArray:
    """Split each cell into the cells of its array, row by row."""
    cells = pc.replace_substring_regex(cells.fill_null(""), rf"(?s){_KEYWORDS}", "")
    cells = pc.replace_substring_regex(cells, rf"(?i)({_CALL}|[\[\]();,\s\"'])+", " ")
    return pc.split_pattern(pc.utf8_trim_whitespace(cells), " ")


def records_in(cells: pa.Array) -> pa.Array:
    """Take apart cells such as `{'pos': 0.5, 'goal': [1, 2]}`. Any others stay as they are."""
    first = next((text for text in cells[:99].to_pylist() if text), "")
    if not (first.startswith("{") and first.count("{") == 1 and (keys := _KEY.findall(first))):
        return cells
    fields = (rf"""['"]{re.escape(key)}['"]:(?P<k{at}>.*)""" for at, key in enumerate(keys))
    values = pc.extract_regex(cells, r"(?s)^\{\s*" + r",\s*".join(fields) + r"\}$")
    return pa.StructArray.from_arrays(values.flatten(), keys)


def _plain_numbers(cells: pa.Array, decimal_mark: str) -> tuple[Array, Array]:
    mark = re.escape(decimal_mark)
    is_plain = matching(cells, rf"[-+]?(\d+{mark}?\d*|{mark}\d+)([eE][-+]?\d+)?")
    plain = cells.filter(is_plain)
    if decimal_mark != ".":
        plain = pc.replace_substring(plain, decimal_mark, ".")
    numbers = np.full(len(cells), np.nan)
    numbers[is_plain] = as_array(plain.cast(pa.float64()))
    return numbers, is_plain


def _respelt(cells: pa.Array, decimal_mark: str, unit: str) -> pa.Array:
    if unit:
        cells = pc.utf8_trim(pc.replace_substring(cells, unit, ""), PADDING)
    cells = pc.utf8_lower(cells)
    for pattern, replacement in _RESPELLINGS:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    separator = f"[{',.'.replace(decimal_mark, '')}{GROUP_SPACES}]"
    is_grouped = matching(cells, rf"[-+]?[1-9]\d{{0,2}}({separator}\d{{3}})+([{decimal_mark}e].*)?")
    return pc.if_else(is_grouped, pc.replace_substring_regex(cells, separator, ""), cells)
