"""The names of the features and actions of well-known environments."""

from dataclasses import dataclass

from graybox.envs.gym_ids import BATTERY, SWING_UP, unversioned
from graybox.spaces.observations import Feature


@dataclass(frozen=True)
class KnownNames:
    title: str
    features: tuple[Feature, ...]
    actions: tuple[str, ...]


def _names(title: str, features: str, actions: str) -> KnownNames:
    """Parse two lists that are separated by commas. A feature's unit follows a colon."""
    named = tuple(Feature(*feature.partition(":")[::2]) for feature in features.split(", "))
    return KnownNames(title, named, tuple(actions.split(", ")))


def _robot(title: str, joints: str, pose: str, speeds: str) -> KnownNames:
    """Name a robot's features and controls.

    MuJoCo lists the body's pose, each joint's angle, the body's speeds, and each joint's spin.
    """
    angles, spins = (
        ", ".join(f"{joint} {what}" for joint in joints.split(", "))
        for what in ("angle:rad", "spin:rad/s")
    )
    return _names(title, f"{pose}, {angles}, {speeds}, {spins}", joints)


_CAR = "position, velocity"
_LANDER = "x, y, x speed, y speed, angle:rad, spin, left leg down, right leg down"
_UPRIGHT = ("height:m, pitch:rad", "forward speed:m/s, upward speed:m/s, pitch spin:rad/s")

KNOWN = {
    "MountainCar-v0": _names("Mountain car", _CAR, "Push left, Coast, Push right"),
    "MountainCarContinuous-v0": _names("Mountain car, continuous", _CAR, "force"),
    "CartPole-v1": _names(
        "Cart-pole", "position:m, velocity:m/s, angle:rad, spin:rad/s", "Push left, Push right"
    ),
    "Acrobot-v1": _names(
        "Acrobot",
        "cos upper, sin upper, cos lower, sin lower, upper spin:rad/s, lower spin:rad/s",
        "Twist clockwise, Relax, Twist anticlockwise",
    ),
    "Pendulum-v1": _names("Pendulum", "cos angle, sin angle, spin:rad/s", "torque"),
    "LunarLander-v3": _names(
        "Lunar lander", _LANDER, "Drift, Steer left, Main engine, Steer right"
    ),
    "LunarLanderContinuous-v3": _names(
        "Lunar lander, continuous", _LANDER, "main engine, side engines"
    ),
    SWING_UP: _names(
        "Cart-pole swing-up",
        "position:m, velocity:m/s, cos angle, sin angle, spin:rad/s",
        "Push left, Coast, Push right",
    ),
    BATTERY: _names("Battery dispatch", "soc:%, price:EUR/MWh, hour", "Charge, Idle, Discharge"),
    "Hopper-v5": _robot("Hopper", "thigh, leg, foot", *_UPRIGHT),
    "Walker2d-v5": _robot(
        "Walker", "right thigh, right leg, right foot, left thigh, left leg, left foot", *_UPRIGHT
    ),
    "HalfCheetah-v5": _robot(
        "Half cheetah",
        "back thigh, back shin, back foot, front thigh, front shin, front foot",
        *_UPRIGHT,
    ),
    "Swimmer-v5": _robot(
        "Swimmer",
        "first joint, second joint",
        "heading:rad",
        "x speed:m/s, y speed:m/s, turn:rad/s",
    ),
}


TITLES = {
    "Blackjack": "Blackjack",
    "FrozenLake": "Frozen lake",
    "CliffWalking": "Cliff walking",
    "Taxi": "Taxi",
}
"""These are the titles of environments whose names come from their structure."""


def names_of(env_id: str | None) -> KnownNames | None:
    """Return the names for any version of a known id, or None for an unknown one."""
    by_name = {unversioned(known): names for known, names in KNOWN.items()}
    return by_name.get(unversioned(env_id or ""))
