"""Reading a stored environment. A record names no kind, so this one place works it out."""

from graybox.envs.atari.spec import AtariSpec
from graybox.envs.gym.spec import GymSpec
from graybox.envs.images.spec import ImageSetSpec
from graybox.envs.logs.spec import LogSpec
from graybox.envs.record import EnvRecord
from graybox.envs.spec import EnvSpec
from graybox.spaces.actions import MAX_ACTIONS
from graybox.spaces.continuous_actions import ContinuousActions
from graybox.spaces.discrete_actions import DiscreteActions
from graybox.spaces.observations import MAX_FEATURES, FeatureSpace


def env_from(record: EnvRecord) -> EnvSpec:
    """Return the spec that a record describes.

    Raise ValueError if it describes nothing that Graybox could have stored.
    """
    names, features = record.actions, record.features
    if (
        not 0 < len(names) <= MAX_ACTIONS
        or len(features) > MAX_FEATURES
        or len(record.bounds) not in (0, len(names) * bool(features))
        or (record.images and features)
        or not (record.id or record.images or features)
    ):
        raise ValueError("the parts of this environment do not fit together")
    if images := record.images:
        return ImageSetSpec.of(images.dataset, images.height, images.width, names)
    if not features:
        return AtariSpec.of(record.id or "", names, record.rules, record.kwargs)
    observations = FeatureSpace(features)
    actions = ContinuousActions(names, record.bounds) if record.bounds else DiscreteActions(names)
    if record.id is None:
        return LogSpec(observation_space=observations, action_space=actions)
    return GymSpec(
        id=record.id,
        observation_space=observations,
        action_space=actions,
        kwargs=record.kwargs,
        builder=record.builder,
        modules=record.modules,
    )
