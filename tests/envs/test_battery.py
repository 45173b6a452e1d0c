import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import graybox
from graybox.envs.gym_ids import BATTERY

CHARGE, IDLE, DISCHARGE = range(3)


def by_price(observation):
    return DISCHARGE if observation[1] > 80 else CHARGE


def within_limits(observation):
    move, soc = by_price(observation), observation[0]
    return IDLE if (move == CHARGE and soc > 90) or (move == DISCHARGE and soc < 10) else move


def infos_of(rule, seed):
    env, infos, over = gym.make(BATTERY), [], False
    observation, _ = env.reset(seed=seed)
    while not over:
        observation, _, _, over, info = env.step(rule(observation))
        assert observation in env.observation_space
        infos.append(info)
    return infos


def test_the_battery_is_a_gymnasium_environment():
    check_env(gym.make(BATTERY).unwrapped)


@pytest.mark.parametrize(
    ("soc", "move", "cost", "sold"),
    [
        (90, CHARGE, 0, -0.08),
        (91, CHARGE, 1, -0.08),
        (97, CHARGE, 1, -0.03),
        (100, IDLE, 0, 0),
        (10, DISCHARGE, 0, 0.08),
        (9, DISCHARGE, 1, 0.08),
        (0, DISCHARGE, 1, 0),
    ],
)
def test_an_hour_pays_and_costs_what_the_manual_says(soc, move, cost, sold):
    env = gym.make(BATTERY)
    (_, price, _), _ = env.reset(seed=0)
    env.unwrapped.state[0] = soc
    seen, reward, _, _, info = env.step(move)
    assert info == {"cost": cost}
    assert seen[[0, 2]] == pytest.approx([soc - 100 * sold, 1])
    assert reward == pytest.approx(sold * (price - 80) - 5 * abs(sold) - 0.2 * cost, abs=1e-5)


def test_only_the_last_hour_says_whether_the_game_made_a_profit_within_the_limits():
    careless, careful = infos_of(by_price, 0), infos_of(within_limits, 0)
    assert ["is_success" in info for info in careful] == [False] * 95 + [True]
    assert sum(info["cost"] for info in careless) > 5
    assert not any(info["cost"] for info in careful)
    assert (careless[-1]["is_success"], careful[-1]["is_success"]) == (False, True)
    assert infos_of(lambda _: IDLE, 0)[-1] == {"cost": 0, "is_success": False}


@pytest.mark.slow
def test_a_rule_within_the_limits_keeps_nine_tenths_of_the_oracles_gain():
    rng = np.random.default_rng(0)
    careful, oracle, chance = (
        graybox.evaluate(agent, BATTERY, episodes=30).mean
        for agent in (within_limits, "gallery/battery-oracle", lambda _: rng.integers(3))
    )
    assert careful - chance > 0.92 * (oracle - chance)
