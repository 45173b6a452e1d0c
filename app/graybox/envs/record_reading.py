"""Reading a stored environment. A record names no kind, so this one place works it out."""

from graybox.envs.atari.spec import AtariSpec
from graybox.envs.gym.spec import GymSpec, PictureSpec
from graybox.envs.images.spec import ImageSetSpec
from graybox.envs.logs.spec import LogSpec
from graybox.envs.record import EnvRecord
from graybox.envs.spec import EnvSpec
from graybox.spaces.actions import MAX_ACTIONS, ActionSpace
from graybox.spaces.continuous_actions import ContinuousActions
from graybox.spaces.discrete_actions import DiscreteActions
from graybox.spaces.multi_actions import MultiActions
from graybox.spaces.observations import MAX_FEATURES, MAX_FRAME, FeatureSpace, ImageSpace


def env_from(record: EnvRecord) -> EnvSpec:
    """Return the spec that a record describes.

    Raise ValueError if it describes nothing that Graybox could have stored.
    """
    names, picture = record.actions, record.picture
    has_features = bool(record.features or record.parts)
    _require(
        0 < len(names) <= MAX_ACTIONS
        and len(record.bounds) in (0, len(names) * bool(has_features or picture))
        and sum(map(bool, (record.images, has_features, picture))) <= 1
        and bool(record.id or record.images or has_features)
    )
    if images := record.images:
        return ImageSetSpec.of(images.dataset, images.height, images.width, names)
    if not (has_features or picture):
        return AtariSpec.of(record.id or "", names, record.rules, record.kwargs)
    observations = (
        ImageSpace(picture.height, picture.width, picture.channels, 0, picture.channels_first)
        if picture
        else _feature_space(record)
    )
    if record.id is None:
        return LogSpec(observation_space=observations, action_space=_action_space(record))
    return (PictureSpec if picture else GymSpec)(
        id=record.id,
        observation_space=observations,
        action_space=_action_space(record),
        kwargs=record.kwargs,
        builder=record.builder,
        modules=record.modules,
        wrappers=record.wrappers or (),
        masked=bool(record.masked),
    )


def _feature_space(record: EnvRecord) -> FeatureSpace:
    parts, quantities = record.parts or (), record.quantities or ()
    size = sum(part.size for part in parts) or len(record.features)
    _require(
        size <= MAX_FRAME
        and len(record.features) == (0 if parts and quantities else size)
        and all(own.end <= size for own in quantities)
    )
    space = FeatureSpace(record.features or FeatureSpace.numbered(size).features, parts, quantities)
    _require(space.readable_count <= MAX_FEATURES)
    return space


def _action_space(record: EnvRecord) -> ActionSpace:
    if record.bounds:
        _require(not (record.choices or record.masked))
        return ContinuousActions(record.actions, record.bounds)
    actions: ActionSpace
    if record.choices:
        actions = MultiActions.of(record.choices, switches=bool(record.switches))
        _require(actions.names == record.actions and all(actions.groups))
    else:
        values = record.action_values or ()
        actions = DiscreteActions(record.actions, record.action_start or 0, values)
    _require(tuple(map(len, actions.option_numbers)) == actions.groups)
    return actions


def _require(fits: bool) -> None:
    if not fits:
        raise ValueError("the parts of this environment do not fit together")
