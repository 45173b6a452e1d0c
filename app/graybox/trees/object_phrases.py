"""The words for what is measured of objects, and for how it compares with a limit."""

from typing import NamedTuple

from graybox.trees.formulas import spell_number


class Side(NamedTuple):
    way: str
    """As in "moves 3 px to the left"."""
    of: str
    """As in "3 px to the left of the paddle"."""
    further: str
    """As in "further left"."""


Sides = tuple[Side, Side]
"""The words for a negative value, and those for a positive one."""
_ACROSS = (
    Side("to the left", "to the left of", "left"),
    Side("to the right", "to the right of", "right"),
)
_DOWN = (Side("up", "above", "up"), Side("down", "below", "down"))
SIDES: tuple[Sides, Sides] = (_ACROSS, _DOWN)


class Phrases(NamedTuple):
    """In these, `it` is the object, `player` the player, and `amount` a length with its side."""

    noun: str
    fact: str
    question: str
    unit: str = "px"
    sides: Sides | None = None
    """A quantity with sides has a sign, and is usually near zero."""
    is_relative: bool = False
    """Whether its sides are those of the player."""
    subject: str = ""
    """What must grow or shift to turn an answer, if the noun does not say that well."""


def _offset(noun: str, sides: Sides) -> Phrases:
    fact, question = "{it} is {amount}", "Is {it} {amount}"
    return Phrases(noun, fact, question, "px", sides, is_relative=True, subject="{it}")


def _place(where: str) -> Phrases:
    return _length("{it}'s place", where)._replace(subject=f"{{it}}'s distance {where}")


def _speed(noun: str, sides: Sides) -> Phrases:
    return Phrases(noun, "{it} moves {amount}", "Does {it} move {amount}", "px a step", sides)


def _path(noun: str, sides: Sides) -> Phrases:
    fact, question = "the way to {it} leads {amount}", "Does the way to {it} lead {amount}"
    return Phrases(noun, fact, question, sides=sides)


def _length(noun: str, where: str) -> Phrases:
    return Phrases(noun, f"{{it}} is {{amount}} {where}", f"Is {{it}} {{amount}} {where}")


def _room(where: str) -> Phrases:
    rest = f"{{amount}} of room {where}"
    return Phrases(f"the room {where}", f"{{it}} has {rest}", f"Does {{it}} have {rest}")


def _switch(noun: str, feature: str, sides: Sides | None = None) -> Phrases:
    counts = f"“{feature}” counts as {{amount}}"
    return Phrases(noun, counts, f"Does “{feature}” count as {{amount}}", "", sides)


_PHRASES = {
    "x": _place("from the left edge"),
    "y": _place("from the top"),
    "width": _length("{it}'s width", "wide"),
    "height": _length("{it}'s height", "tall"),
    "distance": _length("{it}'s distance", "from {player}"),
    "dx": _offset("where {it} is now", _ACROSS),
    "dy": _offset("where {it} is now", _DOWN),
    "x speed": _speed("{it}'s speed", _ACROSS),
    "y speed": _speed("{it}'s speed", _DOWN),
    "path x": _path("the way to {it}", _ACROSS),
    "path y": _path("the way to {it}", _DOWN),
    "room left": _room("to the left"),
    "room right": _room("to the right"),
    "room up": _room("above"),
    "room down": _room("below"),
    "landing gap": Phrases(
        "{it}'s landing gap",
        "{it} {lands} {amount} from {player}",
        "Will {it} land {amount} from {player}",
    ),
    "arrival": Phrases(
        "{it}'s time to arrive", "{it} arrives in {amount}", "Will {it} arrive in {amount}", "steps"
    ),
    "seen": _switch("whether {it} is in sight", "{name} seen"),
    "last move x": _switch("the last move", "last move x"),
    "last move y": _switch("the last move", "last move y"),
    "last fire": _switch("whether it just fired", "last fire"),
}

SWITCH_FACTS: dict[str, dict[float, str]] = {
    "seen": {0: "no {name} is in sight", 1: "{it} is in sight"},
    "last fire": {0: "it did not just fire", 1: "it just fired"},
    "last move x": {
        -1: "the last move was to the left",
        0: "the last move was not sideways",
        1: "the last move was to the right",
    },
    "last move y": {
        -1: "the last move was up",
        0: "the last move was neither up nor down",
        1: "the last move was down",
    },
}
SWITCH_QUESTIONS: dict[str, dict[tuple[float, ...], str]] = {
    "seen": {(0,): "Is no {name} in sight?", (1,): "Is {it} in sight?"},
    "last fire": {(0,): "Did it just hold its fire?", (1,): "Did it just fire?"},
    **{
        quantity: {
            (-1,): f"Was the last move {low.way}?",
            (1,): f"Was the last move {high.way}?",
            (-1, 0): f"Was the last move anything but {high.further}?",
            (0, 1): f"Was the last move anything but {low.further}?",
        }
        for quantity, (low, high) in zip(("last move x", "last move y"), SIDES, strict=True)
    },
}
"""Each question is filed under the values to which it says yes."""


def phrases_for(quantity: str, track_axis: int | None) -> Phrases:
    if quantity != "landing":
        return _PHRASES[quantity]
    fact, question = "{it} {lands} {amount}", "Will {it} land {amount}"
    return Phrases("{it}'s landing point", fact, question, "px", SIDES[track_axis or 0], True)


def with_article(name: str) -> str:
    """A name that begins with a capital is a proper name."""
    return name if name[0].isupper() else f"the {name}"


def spell_short(number: float, places: int = 2) -> str:
    return spell_number(round(number, places)).replace("-", "\N{MINUS SIGN}")


def spell_amount(number: float, unit: str) -> str:
    return f"{spell_short(number)} {'step' if (number, unit) == (1, 'steps') else unit}".rstrip()


def shown_limit(limit: float, value: float, places: int) -> float:
    """Round a limit as far as leaves it on its own side of the value that is shown."""
    while places < 9 and (round(limit, places) - round(value, 2)) * (limit - value) <= 0:
        places += 1
    return round(limit, places)


def comparison(value: float, low: float | None, high: float | None, words: Phrases) -> str:
    """Say that a value lies between these limits. The result follows the value in a sentence."""

    def plain(limit: float) -> str:
        return spell_short(abs(limit) if words.sides else limit, 9)

    def sided(limit: float) -> str:
        if not (words.sides and limit):
            return plain(limit)
        side = words.sides[limit > 0]
        return f"{plain(limit)} {side.of.removesuffix(' of') if words.is_relative else side.way}"

    if low is not None and high is not None:
        if words.sides and low == -high:
            return f", which is within {plain(high)}"
        if words.sides and low * high <= 0:
            return f", which is between {sided(low)} and {sided(high)}"
        near, far = sorted((low, high), key=abs if words.sides else None)
        return f", which is between {plain(near)} and {plain(far)}"
    limit = high if low is None else low
    assert limit is not None
    if words.sides and not limit:
        return ""
    if words.sides and value * limit <= 0:
        return f", and not more than {sided(limit)}"
    is_more = (high is None) != bool(words.sides and limit < 0)
    relation = ("less than", "more than") if value != limit else ("no more than", "at least")
    return f", which is {relation[is_more]} {plain(limit)}"
