"""Naming kinds by their looks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from graybox.objects.colours import colour_name
from graybox.objects.learning.sightings import Group

_MANY_COLOURS = 0.6
_THICKEST_BAR = 8


def names_by_looks(groups: Sequence[Group]) -> list[str]:
    """Return a different name for each group, such as "red dot". The first is the player."""
    return list(numbered(["player", *map(_looks, groups[1:])]))


def numbered(names: Iterable[str]) -> Iterator[str]:
    """Put a number after each name that has come before."""
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} {seen[name]}"


def _looks(group: Group) -> str:
    hues = Counter(colour_name(sighting.colours[0]) for sighting in group.sightings)
    ((hue, count),) = hues.most_common(1)
    short, long = sorted(group.size)
    if group.piece_size:
        shape = "cluster"
    elif long <= 4:
        shape = "dot"
    elif long >= 3 * short and short <= _THICKEST_BAR:
        shape = "line" if short <= 2 else "bar"
    else:
        shape = "sprite"
    return f"{hue if count >= _MANY_COLOURS * hues.total() else 'coloured'} {shape}"
