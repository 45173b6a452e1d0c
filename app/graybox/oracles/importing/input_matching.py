"""Working out how an environment's observations became an agent's inputs."""

from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Literal

import numpy as np
from gymnasium import spaces
from msgspec import UNSET, structs

from graybox.errors import GrayboxError
from graybox.oracles.actor_inputs import Space, arranged, by_key, places_of
from graybox.oracles.actor_spec import AgentInput
from graybox.oracles.importing.saved_spaces import are_alike, bounds_of, is_image
from graybox.oracles.importing.statistics import Statistics
from graybox.spaces.parts import parts_of
from graybox.views.feature_steps import MOST_STACKED, Normalise


@dataclass(frozen=True)
class Arrangement:
    """An arrangement leads from an environment's observations to an agent's inputs."""

    inputs: tuple[AgentInput, ...]
    other_bounds: list[str] = field(default_factory=list)
    """Each of these says how the bounds of an input differ from the environment's."""
    notes: list[str] = field(default_factory=list)
    """These say what was inferred."""

    @property
    def frames(self) -> int:
        return self.inputs[0].frames


def arrange(shown: Space, wanted: Space, frames: int | None) -> Arrangement | None:
    """Return how the agent's space comes from the one that is shown, or None if it cannot.

    Flattening, and a stack that was not stated, are inferred only where the bounds bear them out.
    """
    if frames and frames > MOST_STACKED:
        raise GrayboxError(
            f"A stack of {frames:,} observations is past the limit of {MOST_STACKED}. "
            "Pass --frame-stack with the number that the agent was trained on."
        )
    for stack, flattens in product([frames] if frames else _stacks(shown, wanted), (False, True)):
        source = _flattened(shown) if flattens else shown
        if source is None or not (found := _stacked(source, wanted, stack)):
            continue
        is_inferred = stack > 1 and not frames
        if (flattens or is_inferred) and found.other_bounds:
            continue
        if is_inferred and _may_be_other_stack(source):
            continue
        if flattens:
            found.notes.append("Its space shows that it was trained through FlattenObservation.")
        if is_inferred:
            found.notes.append(f"Its space shows that it was trained on VecFrameStack({stack}).")
        return found
    return None


def numbers_in(space: Space) -> int:
    return sum(part.size for part in parts_of(space))


def place_statistics(
    statistics: Statistics, inputs: tuple[AgentInput, ...], frame_size: int
) -> tuple[Normalise, bool] | None:
    """Return the statistics as a step of a view, and whether it comes before the stack.

    The result is None if they have other shapes than the inputs.
    """
    by_name = {own.key: own for own in inputs}
    if not statistics.moments.keys() <= by_name.keys():
        return None
    # The Zoo normalises before it stacks frames; a script may do either.
    for frames in (1, inputs[0].frames):
        size = frame_size * frames
        mean, deviation, covered = np.zeros(size), np.ones(size), np.zeros(size, bool)
        for key, (own_mean, own_deviation) in statistics.moments.items():
            own = structs.replace(by_name[key], frames=frames)
            forms = (own, structs.replace(own, transposed=False))
            each_places = (places_of(form, (size,)) for form in forms)
            places = next((one for one in each_places if one.shape == own_mean.shape), None)
            if places is None:
                break
            mean[places], deviation[places], covered[places] = own_mean, own_deviation, True
        else:
            skipped = tuple(np.flatnonzero(~covered).tolist()) or UNSET
            means, deviations = tuple(mean.tolist()), tuple(deviation.tolist())
            return Normalise(means, deviations, statistics.clip, skipped), frames == 1
    return None


def _stacks(shown: Space, wanted: Space) -> list[int]:
    """Return the sizes of stack that the counts of numbers allow."""
    given, (key, first) = by_key(shown), next(iter(by_key(wanted).items()))
    count, rest = divmod(numbers_in(first), max(1, numbers_in(given.get(key, shown))))
    return [1, count] if 1 < count <= MOST_STACKED and not rest else [1]


def _flattened(space: Space) -> Space | None:
    try:
        flat = spaces.flatten_space(space)
    except (NotImplementedError, TypeError, ValueError):
        return None
    return flat if flat.shape == (numbers_in(space),) else None


def _may_be_other_stack(space: Space) -> bool:
    """`VecFrameStack` repeats each bound in place, which shows only if the bounds vary."""
    is_list = isinstance(space, spaces.Box) and len(space.shape) == 1
    return is_list and np.unique(bounds_of(space), axis=1).shape[1] == 1  # type: ignore[arg-type]


def _stacked(shown: Space, wanted: Space, frames: int) -> Arrangement | None:
    given, starts, at = by_key(shown), {}, 0
    for key, space in given.items():
        starts[key] = at
        at += sum(part.size for part in parts_of(space, (key,)))
    inputs, other_bounds, notes = [], [], []
    for key, space in by_key(wanted).items():
        if key not in given or not (forms := _forms(key, starts[key], given[key], space, frames)):
            return None
        inputs.append(forms[0])
        if len({form.transposed for form in forms}) > 1 and frames > 1:
            notes.append("Assuming that its images were stacked before any VecTransposeImage.")
        if not _has_bounds_of(forms[0], given[key], space):
            other_bounds.append(f"{key or 'its space'} is {space}, and not {given[key]}")
    if unread := [key for key in given if key not in by_key(wanted)]:
        notes.append(f"The agent does not read {', '.join(unread)}.")
    return Arrangement(tuple(inputs), other_bounds, notes)


def _forms(key: str, at: int, given: Space, wanted: Space, frames: int) -> list[AgentInput]:
    """Return each way in which `given` becomes `wanted`, with Stable-Baselines3's default first."""
    if not (isinstance(given, spaces.Box) and isinstance(wanted, spaces.Box)):
        if frames > 1 or isinstance(given, spaces.Dict | spaces.Tuple | spaces.Text):
            return []
        if (
            type(given) is not type(wanted)
            or parts_of(given)[0].counts != parts_of(wanted)[0].counts
        ):
            return []
        if any(parts_of(wanted)[0].starts):
            raise GrayboxError(
                f"This agent observes {wanted}, and Stable-Baselines3 cannot encode values that do "
                "not start at 0. Train it through a wrapper that counts from 0."
            )
        is_same = prod(given.shape or ()) == prod(wanted.shape or ())
        return [AgentInput(key, at, (numbers_in(given),))] * is_same
    shape, image = given.shape or (1,), is_image(given)
    axes: list[Literal[0, -1]] = [0, -1] if image and np.argmin(shape) == 0 else [-1, 0]
    if frames == 1 or len(shape) == 1:
        axes = [-1]
    forms = []
    for axis in axes:
        stacked = list(shape)
        stacked[axis] *= frames
        turns = is_image(wanted) and np.argmin(stacked) != 0
        for transposed in (bool(turns), not turns) if image else (False,):
            if (stacked[-1:] + stacked[:-1] if transposed else stacked) == list(
                wanted.shape or [1]
            ):
                forms.append(AgentInput(key, at, shape, frames, axis, transposed, is_image(wanted)))
    return forms


def _has_bounds_of(own: AgentInput, given: Space, wanted: Space) -> bool:
    if not (isinstance(given, spaces.Box) and isinstance(wanted, spaces.Box)):
        return True
    ends = bounds_of(given).reshape(2, *own.shape)
    repeated = [arranged(own, [np.repeat(end, own.frames, own.stack_axis)]) for end in ends]
    return are_alike(np.array(repeated).ravel(), bounds_of(wanted).ravel())
