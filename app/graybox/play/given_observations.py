"""Reading the observations and the masks that a user's own program passes to a model."""

from typing import Any

import numpy as np

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.spaces.arrays import Array, Legal
from graybox.spaces.features import Feature
from graybox.views.view import View


def seen_by(env: EnvSpec, view: View, observation: Any) -> tuple[Array, tuple[int, ...]]:
    """Return a batch of the view's observations, and the shape of the batch that was given."""
    observation = _in_order_of(env, observation)
    plain, numbers = view.undecoded(), _as_numbers(observation)
    is_seen = numbers is not None and not env.observation_space.is_batch_of_own(numbers)
    if numbers is not None and is_seen and (rows := _rows(numbers, plain.shape)) is not None:
        return view.decode(_finite(numbers).reshape(-1, *plain.shape)), rows
    try:
        if view.needs_only_the_frame:
            frames = _frames(env.with_parts(), observation)
            axes = len(env.observation_space.shape)
            if frames.ndim <= axes + 1:
                batch = frames.reshape(-1, *frames.shape[-axes:])
                return np.stack(list(map(view.start(), batch))), frames.shape[:-axes]
    except GrayboxError:
        if numbers is None or not numbers.shape:
            raise
    given = f"a {type(observation).__name__}" if numbers is None else numbers.shape
    if isinstance(observation, tuple) and numbers is None:
        given = "a tuple, as `reset` and `step` return. Pass only its first part"
    raise GrayboxError(
        f"This model sees observations of shape {plain.shape}, but was given {given}. "
        "Is it for another game or view? `graybox.make_env(model)` gives what it sees, and "
        "`model.player()` takes the environment's own observations."
    )


def one_frame(env: EnvSpec, observation: Any) -> Array:
    frame = _frames(env, _in_order_of(env, observation))
    if not env.observation_space.holds(frame.shape):
        raise GrayboxError("A player takes one observation at a time. Make one for each game.")
    return frame


def given_mask(env: EnvSpec, masks: Any, rows: int) -> Legal:
    if masks is None:
        return None
    space, numbers = env.action_space, _as_numbers(masks)
    if not space.groups or numbers is None or numbers.size != rows * space.size:
        wanted = f"{space.size} flags for each observation" if space.groups else "no mask"
        raise GrayboxError(f"This model has {space.describe()}, so it takes {wanted}.")
    legal = numbers.reshape(rows, -1).astype(bool)
    if not np.logical_or.reduceat(legal, np.cumsum([0, *space.groups[:-1]]), axis=1).all():
        raise GrayboxError("This mask allows no action. Pass one that allows at least one.")
    return legal


def _in_order_of(env: EnvSpec, observation: Any) -> Any:
    """Take a data frame, its row or a dictionary by its titles, if those name the features."""
    if not hasattr(observation, "keys") or getattr(env.observation_space, "parts", True):
        return observation
    titles = {Feature.parse(str(title)).name: title for title in observation.keys()}  # noqa: SIM118
    names = env.observation_space.names
    if not titles.keys() >= set(names):
        return observation
    columns = [np.array(observation[titles[name]], object) for name in names]
    return np.stack(columns, axis=-1).tolist()


def _frames(env: EnvSpec, observation: Any) -> Array:
    try:
        return _finite(env.observation_space.frame_of(observation))
    except (LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise GrayboxError(
            f"This is no observation of {env.title}: {cause}. "
            "Pass only the observation, which is the first thing that `reset` or `step` returns."
        ) from error


def _as_numbers(value: Any) -> Array | None:
    try:
        numbers = np.asarray(value)
    except ValueError:
        return None
    return numbers if numbers.dtype.kind in "biuf" else None


def _rows(numbers: Array, shape: tuple[int, ...]) -> tuple[int, ...] | None:
    rows = numbers.shape[: -len(shape)]
    return rows if len(rows) <= 1 and numbers.shape == (*rows, *shape) else None


def _finite(numbers: Array) -> Array:
    if numbers.dtype.kind == "f" and np.isnan(numbers).any():
        raise GrayboxError(
            "This observation holds NaN, on which no model can act. Check its source."
        )
    return numbers
