"""Text spelt for TeX, so that no name is read as a command and none stops pdfLaTeX."""

import re
import unicodedata
from itertools import groupby
from string import ascii_letters, digits

from graybox.exports.text_widths import printable

_PLAIN = {*ascii_letters, *digits, *" .,:;!?()[]+-*/=<>@'", *"ßæÆœŒøØ"}
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"
"""Every encoding of LaTeX has these in its typewriter font."""
_LATIN = range(0xC0, 0x180)
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_MATH = {
    **{
        unicodedata.lookup(
            f"GREEK {'CAPITAL' if name.istitle() else 'SMALL'} LETTER {name.replace('mbd', 'md')}"
        ): f"\\{name}"
        for name in _GREEK_NAMES.split()
    },
    "·": r"\cdot",
    "≤": r"\leq",
    "≥": r"\geq",
    "±": r"\pm",
    "…": r"\ldots",
    "°": r"^\circ",
    "²": "^2",
    "³": "^3",
    "\N{MICRO SIGN}": r"\mu",
    "\N{MULTIPLICATION SIGN}": r"\times",
    "←": r"\leftarrow",
    "→": r"\rightarrow",
    "↑": r"\uparrow",
    "↓": r"\downarrow",
}
_SPELLINGS = {
    **{letter: f"\\symbol{{{ord(letter)}}}" for letter in '\\{}$^_~"`|'},
    **{letter: f"\\{letter}" for letter in "%&#"},
    **{letter: f"${command}$" for letter, command in _MATH.items()},
    "\N{MINUS SIGN}": "-",
    "€": r"\rlap{=}C",
    "£": r"\pounds{}",
}
_LIGATURE = re.compile(r"([-<>,'])(?=\1)")


def tex_text(line: str) -> str:
    r"""Letters that pdfLaTeX lacks go into `\grayboxletters`, together with their code points."""
    parts: list[str] = []
    for is_known, run in groupby(unicodedata.normalize("NFC", printable(line)), _is_known):
        letters = "".join(run)
        if is_known:
            parts += (_SPELLINGS.get(letter, letter) for letter in letters)
        else:
            codes = "U+" + " ".join(f"{ord(letter):04X}" for letter in letters)
            parts.append(f"\\grayboxletters{{{ord(letters[0])}}}{{{letters}}}{{{codes}}}")
    return _LIGATURE.sub(r"\1{}", "".join(parts))


def _is_known(letter: str) -> bool:
    parts = unicodedata.normalize("NFD", letter)
    is_accented = ord(letter) in _LATIN and parts[0] in ascii_letters and parts[1] in _ACCENTS
    return letter in _PLAIN or letter in _SPELLINGS or is_accented
