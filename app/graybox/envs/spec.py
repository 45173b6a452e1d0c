"""What is stored with a model to say what it plays."""

from typing import Annotated

from msgspec import Meta, Struct


class PlayRules(Struct, frozen=True, forbid_unknown_fields=True):
    """How an agent's decisions reach the game, beyond what the environment id fixes."""

    frame_skip: Annotated[int, Meta(ge=1, le=100)] = 1
    """Environment steps per decision. Ids that skip frames themselves need only 1."""
    max_noops: Annotated[int, Meta(ge=0, le=1000)] = 0
    """Each game starts with up to this many idle frames, so that not all games are the same."""
    auto_fire: bool = False
    """Press FIRE at the start and after a lost life, for games that wait for it."""


class EnvSpec(Struct, frozen=True, forbid_unknown_fields=True):
    """An environment, the rules it is played by, and the names of its actions."""

    id: str
    rules: PlayRules
    actions: tuple[str, ...]
