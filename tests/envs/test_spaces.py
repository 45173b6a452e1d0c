"""Every space is read as Gymnasium lays it out, and named as people think of it."""

import gymnasium as gym
import numpy as np
import pytest
import training_game
from gymnasium import spaces
from helpers import TAXI

from graybox.envs.resolving import resolve_env
from graybox.errors import GrayboxError
from graybox.replay.pictures import draw_offscreen
from graybox.spaces.parts import flatten, parts_of, unflatten
from graybox.views.named_views import plain_view


def readings(env, frame):
    """Return what a tree reads in a frame, by name, without the flags that are off."""
    view = plain_view(env).readable(env)
    values = zip(view.features(env), view.start()(frame), strict=True)
    return {feature.name: value for feature, value in values if value or not feature.group}


def first_readings(env_id, seed=0, **kwargs):
    env = resolve_env(env_id, kwargs)
    engine = env.make_engine()
    return readings(env, engine.reset(seed).frame), engine.built


@pytest.mark.parametrize("name", training_game.OBSERVATIONS)
def test_a_frame_is_what_gymnasium_flattens_to(name):
    space = training_game.OBSERVATIONS[name]
    space.seed(0)
    parts = parts_of(space)
    for observation in (space.sample() for _ in range(5)):
        frame = flatten(parts, observation)
        assert frame.tolist() == spaces.flatten(space, observation).tolist()
        for part, values in zip(parts, unflatten(parts, frame), strict=True):
            own = observation
            for key in part.path:
                own = own[key]
            assert np.array_equal(values, own)


def test_keys_rows_and_columns_become_names():
    def names(sees):
        return resolve_env("TrainingGame-v0", {"sees": sees}).observation_space.names

    assert names("mixed") == ("day", "load 0", "load 1", "load 2", "on 0", "on 1")
    assert names("matrix")[:3] == ("row 0 column 0", "row 0 column 1", "row 1 column 0")
    matrix = resolve_env("TrainingGame-v0", {"sees": "matrix"})
    named = matrix.with_names(["me", "near", "far", "x", "y"], None)
    assert named.observation_space.names[1:3] == ("me y", "near x")


def test_a_discrete_value_is_a_number_until_its_categories_are_named():
    env = resolve_env("TrainingGame-v0", {"sees": "multi-discrete"})
    frame = env.observation_space.frame_of(np.array([1, 3]))
    assert readings(env, frame) == {"x0": 1, "x0 is 1": 1, "x1": 3, "x1 is 3": 1}
    named = env.with_names(["weather=sun/rain/snow", "stock"], None)
    assert readings(named, frame) == {"weather is rain": 1, "stock": 3, "stock is 3": 1}
    with pytest.raises(GrayboxError, match="names 2 categories, but that feature has 3 values"):
        env.with_names(["weather=sun/rain", "stock"], None)


@pytest.mark.parametrize("seed", range(8))
def test_the_toy_games_are_read_as_their_own_code_reads_them(seed):
    seen, game = first_readings("Blackjack-v1", seed)
    total, card, is_soft = game.unwrapped._get_obs()
    hand = "hand is soft" if is_soft else "hand is hard"
    assert seen == {"player's sum": total, "dealer's card": card, hand: 1}

    seen, game = first_readings(TAXI, seed)
    row, column, passenger, destination = game.unwrapped.decode(game.unwrapped.s)
    depots = ("red", "green", "yellow", "blue")
    places = [f"passenger's place is {depots[passenger]}", f"destination is {depots[destination]}"]
    assert seen == {"taxi row": row, "taxi column": column, **dict.fromkeys(places, 1)}


def test_a_grid_walk_has_its_state_row_and_column():
    assert first_readings("CliffWalking-v1")[0] == {"state is 36": 1, "row": 3, "column": 0}


@pytest.mark.parametrize("seed", range(6))
def test_minigrids_cells_are_named_from_where_the_agent_stands(seed):
    seen, game = first_readings("MiniGrid-DoorKey-5x5-v0", seed)
    world = game.unwrapped
    for name, place in (
        ("cell 1 ahead", world.front_pos),
        ("cell 1 right", world.agent_pos + world.right_vec),
    ):
        thing = world.grid.get(*place)
        assert f"{name} is {thing.type if thing else 'empty'}" in seen
    assert "carried object is empty" in seen


def test_highways_cars_are_named():
    seen, road = first_readings("highway-fast-v0")
    cars = road.unwrapped.observation_type.observe()
    assert (seen["own car x speed"], seen["car 2 y"]) == (cars[0, 3], cars[2, 2])
    assert resolve_env("highway-fast-v0").action_space.names[1] == "Keep going"


def test_the_highway_is_drawn_without_a_window_and_plays_as_it_does_undrawn():
    draw_offscreen()
    env = resolve_env("highway-fast-v0")
    drawn, plain = env.make_engine(draws=True), env.make_engine()
    assert len(np.unique(drawn.picture(drawn.reset(0)))) > 3
    plain.reset(0)
    for move in (3, 0, 4):
        step = drawn.step(move)
        drawn.picture(step)
        assert np.array_equal(step.frame, plain.step(move).frame)


def test_a_space_with_no_fixed_numbers_is_refused_by_name():
    def build():
        env = gym.make("CartPole-v1")
        env.observation_space = spaces.Sequence(spaces.Discrete(2))
        return env

    with pytest.raises(GrayboxError, match="has Sequence observations"):
        resolve_env(build)
