"""The forms that a search starts from: chasing, fleeing and dodging, for any kind of object."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from graybox.fitters.rules.rule import Ask, Rule, Terms, map_asks, short_weight, sum_of
from graybox.fitters.rules.vocabulary import Vocabulary

_TOWARDS, _AWAY = 1, -1
_DODGING_ROOM = 1.3
"""At first a rule dodges what comes within this many of the player's sizes."""
_NEAR_SHARE = 0.8
"""At first a rule that sidesteps heeds a kind at this share of the distances at which it shows."""


def starting_forms(words: Vocabulary) -> Iterator[Rule]:
    yield from words.actions
    for kind, fire in product(words.kinds, words.fire_choices):
        yield from steering_forms(words, kind, fire, _TOWARDS)
        yield from steering_forms(words, kind, fire, _AWAY)
        yield from dodging_forms(words, kind, fire, words.action(0, 0, fire))
        yield from _sidestepping_forms(words, kind, fire)


def steering_forms(words: Vocabulary, kind: int, fire: int, way: int = _TOWARDS) -> Iterator[Rule]:
    """Yield rules that move towards a kind, or away, and rest in a dead zone between."""
    for axis in words.axes:
        for bearing in words.bearings(kind, axis):
            steering = _dead_zone(words, bearing, axis, _pushing(words, axis, way, fire))
            yield steering
            if way == _TOWARDS:
                yield _allowing_for_lag(words, steering, axis)
    if len(words.axes) == 2:
        for across, down in zip(words.bearings(kind, 0), words.bearings(kind, 1), strict=False):
            yield from _in_two_axes(words, across, down, fire, way)


def dodging_forms(
    words: Vocabulary, kind: int, fire: int, otherwise: Rule, room: float = _DODGING_ROOM
) -> Iterator[Rule]:
    """Yield rules that move away from a kind while it is close, and else follow `otherwise`."""
    reach = round(room * words.player_size(words.axes[0]))
    closeness = [(words.feature(kind, "distance"), 2 * reach)]
    escapes: list[Rule]
    if (axis := words.track_axis) is not None:
        closeness.append((words.feature(kind, "landing gap"), reach))
        escapes = [
            _split(bearing, _pushing(words, axis, _AWAY, fire))
            for bearing in words.bearings(kind, axis)
        ]
    else:
        pairs = zip(words.bearings(kind, 0), words.bearings(kind, 1), strict=False)
        escapes = [_diagonals(words, across, down, fire, _AWAY) for across, down in pairs]
    for (feature, threshold), escape in product(closeness, escapes):
        yield Ask(((feature, 1),), threshold, escape, otherwise)


def _sidestepping_forms(words: Vocabulary, kind: int, fire: int) -> Iterator[Rule]:
    """Yield rules that step aside from what is near and in line, and else return to the middle.

    A player that always dodges straight away ends in a corner, so these favour the roomier side.
    """
    states, axis = words.states, words.track_axis
    distances = states[states[:, words.feature(kind, "seen")] > 0, words.feature(kind, "distance")]
    if axis is None or not len(distances):
        return
    place, push = words.feature(0, "xy"[axis]), _pushing(words, axis, _AWAY, fire)
    middle, spread = float(words.means[place]), max(float(words.deviations[place]), 1)
    own, slack = ((place, 1),), spread / 2
    home = Ask(
        own, round(middle + slack), Ask(own, round(middle - slack), *map(push, (-1, 0))), push(1)
    )
    near = ((words.feature(kind, "distance"), 1),), round(np.quantile(distances, _NEAR_SHARE))
    bearings: Terms = tuple((bearing, 1) for bearing in words.bearings(kind, axis))
    for terms in (*zip(bearings), bearings):
        reach = round(_DODGING_ROOM * words.player_size(axis) * len(terms))
        pull = short_weight(float(np.std(sum_of(terms, states))) / spread / 2)
        aside = Ask((*terms, (place, pull)), round(pull * middle), push(-1), push(1))
        yield Ask(*near, Ask(terms, reach, Ask(terms, -reach, push(0), aside), push(0)), home)


def _in_two_axes(words: Vocabulary, across: int, down: int, fire: int, way: int) -> Iterator[Rule]:
    yield _diagonals(words, across, down, fire, way)
    for (first, axis), (second, other) in (((across, 0), (down, 1)), ((down, 1), (across, 0))):
        yield _one_axis_first(
            words,
            first,
            axis,
            _pushing(words, axis, way, fire),
            _split(second, _pushing(words, other, way, fire)),
        )


def _one_axis_first(
    words: Vocabulary, bearing: int, axis: int, push: Callable[[int], Rule], then: Rule
) -> Rule:
    return _dead_zone(words, bearing, axis, lambda sign: push(sign) if sign else then)


def _diagonals(words: Vocabulary, across: int, down: int, fire: int, way: int) -> Rule:
    return _split(across, lambda x: _split(down, lambda y: words.action(way * x, way * y, fire)))


def _pushing(words: Vocabulary, axis: int, way: int, fire: int) -> Callable[[int], Rule]:
    return lambda sign: words.push(axis, way * sign, fire)


def _split(bearing: int, then: Callable[[int], Rule]) -> Rule:
    return Ask(((bearing, 1),), 0, then(-1), then(1))


def _allowing_for_lag(words: Vocabulary, steering: Ask, axis: int) -> Rule:
    """A push shows on the screen a step late, so a rule that forgets its last one overshoots."""
    lag = words.feature(0, f"last move {'xy'[axis]}"), -steering.threshold
    return map_asks(steering, lambda ask: ask._replace(terms=(*ask.terms, lag)))


def _dead_zone(words: Vocabulary, bearing: int, axis: int, then: Callable[[int], Rule]) -> Ask:
    """Two questions share one sum. Between their thresholds the player is close enough."""
    half, terms = (words.player_size(axis) + 1) // 2, ((bearing, 1),)
    return Ask(terms, half, Ask(terms, -half, then(-1), then(0)), then(1))
