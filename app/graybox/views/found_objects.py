"""The object view of a game, which is learned from random play the first time that it is needed."""

from functools import cache

from graybox.envs.atari.game_facts import facts_of
from graybox.envs.atari.spec import AtariSpec
from graybox.envs.spec import EnvSpec
from graybox.objects.known_names import NAMES
from graybox.objects.learning.learn_finder import Learned, NoObjectsError, learn_finder
from graybox.objects.learning.player import Direction
from graybox.objects.learning.survey import survey_game
from graybox.objects.measuring import Move
from graybox.views.object_view import ObjectView
from graybox.views.view import View


def object_view(env: EnvSpec) -> ObjectView:
    """Return the object view of an Atari game, or raise `NoObjectsError`."""
    if not isinstance(env, AtariSpec):
        raise NoObjectsError(
            f"Objects are found on the screen of an Atari game, and {env.id or 'this dataset'} "
            "is none.",
            "Name a game such as ALE/Pong-v5.",
        )
    learned = _learned(env.id)
    moves = tuple(_move(action, learned.directions) for action in env.action_space.names)
    return ObjectView(learned.finder, moves).renamed(NAMES.get(env.title, {}))


def doubts_about(env: EnvSpec) -> tuple[str, ...]:
    """Say what may be wrong with the view that `object_view` has given for a game."""
    return _learned(env.id).doubts


def doubts_about_new(view: View, env: EnvSpec) -> tuple[str, ...]:
    """Return the doubts about the view of a tree that was just fitted, if it sees objects."""
    return doubts_about(env) if as_object_view(view) else ()


def as_object_view(view: View | None) -> ObjectView | None:
    return view if isinstance(view, ObjectView) else None


@cache
def _learned(env_id: str) -> Learned:
    return learn_finder(survey_game(env_id), facts_of(env_id).title)


def _move(action: str, directions: dict[str, Direction]) -> Move:
    pushes = [direction for push, direction in directions.items() if push in action]
    across, down = (max(-1, min(1, sum(push[axis] for push in pushes))) for axis in (0, 1))
    return across, down, int("FIRE" in action)
