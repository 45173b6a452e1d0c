"""Sighting the sprites on a survey's screens, and sorting them into groups that look alike."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal, TypeVar

import cv2
import numpy as np

from graybox.objects.learning.scene import LARGEST_SPRITE, Scene
from graybox.objects.learning.survey import Survey
from graybox.objects.locating import Box
from graybox.objects.patches import patches
from graybox.spaces.arrays import Array

Item = TypeVar("Item")
When = Literal["halfway", "first", "second"]
_WHENS: tuple[When, ...] = ("halfway", "first", "second")
_RARE_SIZE = 0.015
_MIN_SIGHTINGS = 6
_SIZE_RATIO = 1.5
_LONGEST_SHIFT = 40
_MIN_PIECES, _MIN_WHOLE = 5, 0.3


@dataclass(frozen=True, eq=False, slots=True)
class Sighting:
    trial: int
    when: When
    box: Box
    colours: tuple[int, ...]
    """Its colours, with the commonest first."""
    shape: tuple[int, bytes]
    """Its width, and the mask of its pixels, which is the same for its mirror image."""
    light: int
    """The commonest colour of the screen, which tells day from night."""

    @property
    def size(self) -> tuple[int, int]:
        return self.box[2:]


@dataclass(frozen=True, eq=False)
class Group:
    """A group holds the sightings of what may be one kind of object."""

    sightings: list[Sighting]

    @cached_property
    def boxes(self) -> Array:
        return np.array([sighting.box for sighting in self.sightings])

    @cached_property
    def ends(self) -> Array:
        """The column and the row just past each box."""
        ends: Array = self.boxes[:, :2] + self.boxes[:, 2:]
        return ends

    @cached_property
    def middles(self) -> Array:
        middles: Array = self.boxes[:, :2] + self.boxes[:, 2:] / 2
        return middles

    @cached_property
    def colours(self) -> list[int]:
        """Its colours, with the commonest first."""
        leading = Counter(sighting.colours[0] for sighting in self.sightings)
        others = {colour for sighting in self.sightings for colour in sighting.colours}
        return [colour for colour, _ in leading.most_common()] + sorted(others - set(leading))

    @cached_property
    def shapes(self) -> Counter[tuple[int, bytes]]:
        return Counter(sighting.shape for sighting in self.sightings)

    @cached_property
    def size(self) -> tuple[int, int]:
        width, height = np.median(self.boxes[:, 2:], axis=0).astype(int).tolist()
        return width, height

    @cached_property
    def piece_size(self) -> tuple[int, int] | None:
        """The size of one piece, if it is a cluster of equal pieces, as a set of pins is."""
        (((width, pixels), count),) = self.shapes.most_common(1)
        mask = np.frombuffer(pixels, np.uint8).reshape(-1, width)
        sizes = [(w, h) for _, _, w, h, _ in cv2.connectedComponentsWithStats(mask)[2][1:].tolist()]
        is_cluster = len(sizes) >= _MIN_PIECES and len(set(sizes)) == 1 and min(sizes[0]) > 1
        return sizes[0] if is_cluster and count >= _MIN_WHOLE * len(self.sightings) else None

    @cached_property
    def lights(self) -> Counter[int]:
        return Counter(sighting.light for sighting in self.sightings)

    @cached_property
    def by_trial(self) -> dict[int, dict[When, list[Box]]]:
        boxes: dict[int, dict[When, list[Box]]] = defaultdict(lambda: {w: [] for w in _WHENS})
        for sighting in self.sightings:
            boxes[sighting.trial][sighting.when].append(sighting.box)
        return dict(boxes)

    @cached_property
    def shifts(self) -> Array:
        """How far each object went during the second half of a push, as (objects, 2)."""
        found = []
        for boxes in self.by_trial.values():
            stayed = set(boxes["halfway"]) & set(boxes["first"])
            found += [(0, 0)] * len(stayed)
            if arrived := [box for box in boxes["first"] if box not in stayed]:
                found += [
                    min((shift_between(box, after) for after in arrived), key=_length)
                    for box in boxes["halfway"]
                    if box not in stayed
                ]
        return np.reshape([shift for shift in found if _length(shift) <= _LONGEST_SHIFT], (-1, 2))

    def travel(self, axis: int) -> float:
        """Return how far apart its places lie along an axis, leaving out the rarest."""
        return float(np.ptp(np.percentile(self.middles[:, axis], (2, 98))))


def shift_between(before: Box, after: Box) -> tuple[int, int]:
    """Return how far both edges of a box moved together, so that a change of size is no shift."""

    def along(axis: int) -> int:
        near = after[axis] - before[axis]
        far = near + after[2 + axis] - before[2 + axis]
        return min(near, far, key=abs) if near * far > 0 else 0

    return along(0), along(1)


def group_sightings(all_sightings: list[Sighting]) -> list[Group]:
    """Group sightings by their colours and their size, with the largest group first."""
    by_colours = defaultdict(list)
    for sighting in all_sightings:
        by_colours[frozenset(sighting.colours)].append(sighting)
    counts = {colours: len(sightings) for colours, sightings in by_colours.items()}
    groups = [
        group
        for colours, sightings in by_colours.items()
        if len(sightings) >= _MIN_SIGHTINGS and not _is_overlap(colours, counts)
        for group in _split_by_size(sightings)
        if len(group.sightings) >= _MIN_SIGHTINGS
    ]
    return sorted(groups, key=lambda group: -len(group.sightings))


def linked_sets(
    items: Sequence[Item], are_linked: Callable[[Item, Item], bool]
) -> list[list[Item]]:
    """Divide items into sets, in which each is linked to the others directly or through others."""
    set_of = list(range(len(items)))
    for one, other in combinations(range(len(items)), 2):
        if set_of[one] != set_of[other] and are_linked(items[one], items[other]):
            joined, kept = set_of[other], set_of[one]
            set_of = [kept if number == joined else number for number in set_of]
    sets: dict[Hashable, list[Item]] = defaultdict(list)
    for number, item in zip(set_of, items, strict=True):
        sets[number].append(item)
    return list(sets.values())


def are_alike_in_size(one: tuple[int, int], other: tuple[int, int]) -> bool:
    pairs = zip(one, other, strict=True)
    return all(max(pair) <= max(_SIZE_RATIO * min(pair), min(pair) + 2) for pair in pairs)


def sight_sprites(survey: Survey, scene: Scene) -> Iterator[Sighting]:
    for number, trial in enumerate(survey.trials):
        for when in _WHENS:
            codes: Array = getattr(trial, when)
            for mask in scene.sprite_masks(codes):
                yield from _sight(survey, number, when, mask)


def taken_apart(survey: Survey, sightings: list[Sighting]) -> list[Sighting]:
    """Return the sightings, with each of two things that touch as a sighting of its own."""
    counts = Counter(frozenset(sighting.colours) for sighting in sightings)
    halves = {
        whole: (part, whole - part)
        for whole in counts
        for part in counts
        if part < whole and min(counts[part], counts[whole - part]) >= _MIN_SIGHTINGS
    }
    apart = [sighting for sighting in sightings if frozenset(sighting.colours) not in halves]
    for sighting in sightings:
        codes: Array = getattr(survey.trials[sighting.trial], sighting.when)
        left, top, width, height = sighting.box
        top -= survey.playfield[0]
        for colours in halves.get(frozenset(sighting.colours), ()):
            mask, area = np.zeros(codes.shape, bool), np.s_[top : top + height, left : left + width]
            mask[area] = np.isin(codes[area], list(colours))
            apart += _sight(survey, sighting.trial, sighting.when, mask)
    return apart


def _sight(survey: Survey, trial: int, when: When, mask: Array) -> Iterator[Sighting]:
    codes: Array = getattr(survey.trials[trial], when)
    light = int(np.bincount(codes[::8, ::8].ravel()).argmax())
    for left, top, width, height in patches(mask.view(np.uint8)):
        if width <= LARGEST_SPRITE[0] and height <= LARGEST_SPRITE[1]:
            area = np.s_[top : top + height, left : left + width]
            own = mask[area]
            colours = Counter(codes[area][own].tolist()).most_common()
            yield Sighting(
                trial,
                when,
                (left, top + survey.playfield[0], width, height),
                tuple(colour for colour, _ in colours),
                (width, min(own.tobytes(), own[:, ::-1].tobytes())),
                light,
            )


def _is_overlap(colours: frozenset[int], counts: dict[frozenset[int], int]) -> bool:
    """Tell whether these are the colours of things that touch, and are also often seen apart."""
    parts = [
        part for part, count in counts.items() if part < colours and count > counts[colours] / 5
    ]
    return frozenset().union(*parts) == colours or any(
        counts[part] > 5 * counts[colours] for part in parts
    )


def _split_by_size(sightings: list[Sighting]) -> Iterator[Group]:
    counts = Counter(sighting.size for sighting in sightings)
    usual = [size for size, count in counts.items() if count >= _RARE_SIZE * max(counts.values())]
    for sizes in map(set, linked_sets(usual, are_alike_in_size)):
        yield Group([sighting for sighting in sightings if sighting.size in sizes])


def _length(shift: tuple[int, int]) -> int:
    return abs(shift[0]) + abs(shift[1])
