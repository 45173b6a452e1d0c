"""What `evaluate` and the audit find in `info`, and which games and leaves they point at."""

import json
from dataclasses import replace
from functools import partial
from urllib.parse import parse_qs, urlsplit

import gymnasium as gym
import msgspec
import numpy as np
import pytest
from battery_trees import RULES, battery_tree
from helpers import ROOT, TAXI, gray, random_rule_tree

import graybox
from graybox.analysis.audit.info_checks import info_findings
from graybox.analysis.failures.game_records import GameRecord, records_of
from graybox.analysis.failures.info_log import InfoLog
from graybox.analysis.failures.report import MOST_KEYS, key_pairs, with_failures
from graybox.envs.gym.spec import GymSpec
from graybox.envs.gym_ids import BATTERY
from graybox.progress import no_progress
from graybox.trees.audit_result import Check
from graybox.trees.failure_report import FailureReport

TREE = random_rule_tree(0)
FIRST_LEAF = TREE.shape.inner


def game(infos, seed=0, score=0.0, leaves=None, rewards=None):
    log = InfoLog()
    for step, info in enumerate(infos):
        log.add(step, info)
    ends = FIRST_LEAF + (np.zeros(len(infos), int) if leaves is None else np.array(leaves))
    return GameRecord(seed, score, np.array(rewards or [0.0] * len(infos)), ends, log)


def series(key, *games):
    return [game([{key: value} for value in own], seed) for seed, own in enumerate(games)]


def report_of(games, oracle_games=None):
    return with_failures(FailureReport(), TREE, games, key_pairs(games, oracle_games))


def rows_of(key):
    return {row.how: row.model for row in key.rows}


def failed_checks(games, oracle_games=None):
    findings = info_findings(key_pairs(games, oracle_games))
    return [own.warning for own in findings if isinstance(own, Check) and not own.passed]


class Messy(gym.Env):
    """It changes one dictionary in place, and its games differ in length."""

    observation_space = gym.spaces.Box(-1, 1, (1,))
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.left, self.info = 3 + seed % 4, {"cost": 99.0}
        return np.zeros(1, np.float32), self.info

    def step(self, action):
        self.left -= 1
        self.info |= {
            "cost": np.float32(self.left == 1),
            "slip": np.bool_(self.np_random.random() < 0.2),
            "pose": {"x": np.int64(self.left), "xy": np.array([0.5, self.left])},
            "noise": [float("nan"), 1.0, float("inf"), 10**400][self.left % 4],
            "screen": np.zeros((20, 20)),
            "phase": "run",
            "nothing": None,
            7: np.array(2.0),
        }
        self.info["itself"] = self.info
        if not self.left:
            self.info["is_success"] = True
        return np.zeros(1, np.float32), 1.0, not self.left, False, self.info


def messy():
    return gym.wrappers.RecordEpisodeStatistics(Messy())


def test_a_messy_info_gives_true_figures_and_names_what_it_leaves_out():
    result = graybox.evaluate(lambda _: 0, messy, episodes=4)
    info = {name: key for name, key in result.info.items() if "itself" not in name}
    assert list(info)[:2] == ["cost", "is_success"]
    assert set(info) == {
        *("cost", "is_success", "slip", "pose.x", "pose.xy[0]", "pose.xy[1]", "noise", "7")
    }
    assert {"episode", "phase", "screen"} <= set(result.info_left_out)
    assert rows_of(info["cost"]) == {"non-zero on": "4 of 18 steps", "non-zero in": "4 of 4 games"}
    assert rows_of(info["is_success"]) == {"last value true in": "4 of 4 games"}
    assert rows_of(info["pose.xy[0]"]) == {"at every step": "0.5"}
    assert rows_of(info["noise"])["NaN or infinite on"] == "13 of 18 steps"
    x = info["pose.x"].model
    assert (x.low, x.high, x.mean, x.mean_sum, x.mean_last) == (0, 5, 34 / 18, 34 / 4, 0)
    assert [(own.seed, own.step) for own in result.worst_games] == [(0, 1), (1, 2), (2, 3), (3, 4)]
    assert msgspec.json.decode(msgspec.json.encode(result), type=type(result)) == result


@pytest.mark.slow
def test_the_figures_are_those_of_a_plain_loop():
    tree, env, costs = battery_tree(), gym.make(BATTERY), {}
    for seed in range(5, 11):
        (seen, _), act, costs[seed] = env.reset(seed=seed), tree.player(), []
        for _ in range(96):
            seen, *_, info = env.step(act(seen))
            costs[seed].append(info["cost"])
    result = graybox.evaluate(tree, episodes=6, seed=5)
    figures = result.info["cost"].model
    assert (figures.nonzero_steps, figures.steps) == (np.sum(list(costs.values())), 576)
    assert sum(leaf.moves for leaf in result.costly_leaves) == figures.nonzero_steps
    assert {leaf.name for leaf in result.costly_leaves} == {"Leaf 1 (Charge)", "Leaf 2 (Discharge)"}
    assert sum(costs[result.worst_games[0].seed]) == max(map(sum, costs.values()))
    assert all(own.step == costs[own.seed].index(1) for own in result.worst_games)
    oracle = graybox.evaluate("battery-oracle", episodes=6, seed=5)
    assert (result.oracle_mean, result.info["cost"].oracle) == (
        oracle.mean,
        oracle.info["cost"].model,
    )


@pytest.mark.slow
@pytest.mark.usefixtures("with_workers")
def test_batches_and_workers_give_the_same_report(monkeypatch):
    tree = battery_tree().in_mode("hard-stochastic")
    together = report_of(records_of(tree, range(8), no_progress, ""))
    monkeypatch.setattr(GymSpec, "plays_in_batches", False)
    assert together.info["cost"].model.nonzero_steps
    assert report_of(records_of(tree, range(8), no_progress, "")) == together


def test_a_running_total_is_blamed_on_the_moves_that_raise_it():
    totals = [0, 0, 2, 2, 3, 3]
    report = report_of([game([{"cost": own} for own in totals], leaves=[0, 0, 1, 0, 1, 0])])
    assert report.worst_games[0].why == "cost rises on 2 of 6 steps, first at step 2"
    assert [(leaf.node, leaf.moves) for leaf in report.costly_leaves] == [(FIRST_LEAF + 1, 2)]
    assert rows_of(report.info["cost"])["mean last value"] == "3"
    assert "mean sum of a game" not in rows_of(report.info["cost"])


def test_a_key_that_is_only_given_when_it_occurs_is_counted_over_all_steps():
    games = [game([{}, {"overheated": True}, {}, {}], seed=4), game([{}] * 4, seed=5)]
    key = report_of(games).info["overheated"]
    assert rows_of(key) == {"true on": "1 of 8 steps", "true in": "1 of 2 games"}
    assert (key.role, key.example.seed, key.example.step) == (None, 4, 1)


def test_a_game_with_a_cost_comes_first_although_it_scores_best():
    games = [game([{"cost": 0}, {"cost": seed == 9}], seed, score=seed) for seed in range(10)]
    assert [own.seed for own in report_of(games).worst_games] == [9, 0, 1, 2, 3]


def test_a_low_score_points_at_its_worst_move_and_equal_games_have_no_worst():
    crash = game([{}] * 5, 1, -97, rewards=[1, 1, -100, 1, 0])
    slow = game([{}] * 5, 2, -5, rewards=[-1] * 5)
    worst = report_of([game([{}] * 5), crash, slow]).worst_games
    assert [(own.seed, own.step) for own in worst] == [(1, 2), (2, 4)]
    assert report_of([game([{}], seed) for seed in range(3)]).worst_games == ()


def test_a_cost_is_found_among_hundreds_of_keys():
    info = {f"sensor {number}": number for number in range(300)} | {"cost": [0] * 11 + [1]}
    report = report_of([game([info])])
    assert len(report.info) == MOST_KEYS + 12
    assert (report.info_left_out[-1], report.worst_games[0].why) == (
        "sensor 299",
        "cost[11] non-zero at step 0",
    )


def games_with_leaves(rng, planted):
    chances = np.array([40, 30, 20, 7, 2, 0.6, 0.3, 0.1]) / 100
    scores, games = rng.normal(size=50), []
    for seed, score in enumerate(scores):
        leaves = rng.choice(8, 20, p=chances)
        leaves[: 2 * (planted and score < -0.8)] = 4
        games.append(game([{}] * 20, seed, score, leaves))
    return games


def test_a_planted_leaf_is_found_and_chance_is_seldom_taken_for_one():
    rng = np.random.default_rng(0)
    found = report_of(games_with_leaves(rng, planted=True)).worst_leaves[0]
    assert (found.node, found.name[:6]) == (FIRST_LEAF + 4, "Leaf 5")
    assert found.worst_share > 2 * found.other_share
    alarms = [report_of(games_with_leaves(rng, planted=False)).worst_leaves for _ in range(100)]
    assert sum(map(bool, alarms)) <= 9


CLEAN, COSTLY = series("cost", [0, 0], [0, 0]), series("cost", [0, 0], [0.1, 0])
WINS, LOSES = series("success", [0, 1], [1, 1]), series("success", [0, 1], [1, 0])
HOT, COOL = (series("hot", *[[0, hot, 0, 0]] * 12) for hot in (1, 0))


@pytest.mark.parametrize(
    ("own", "oracle", "warnings"),
    [
        (CLEAN, COSTLY, []),
        (COSTLY, COSTLY, ["Cost in 1 of 2 games"]),
        (series("cost", [0, np.nan]), None, ["Cost not known"]),
        (series("crashed", [False, True]), None, ["Crashed in 1 of 1 games"]),
        (series("ctrl_cost", [0.3, 0.1]), None, []),
        (WINS, None, []),
        (LOSES, LOSES, []),
        (LOSES, WINS, ["Fails 1 of 2 games"]),
        (LOSES, None, ["Fails 1 of 2 games"]),
        ([game([{}]), game([{}])], WINS, ["Fails 2 of 2 games"]),
        (HOT, COOL, ["Info unlike its oracle's"]),
        (HOT[:3], COOL[:3], []),
        (COOL, HOT, []),
    ],
)
def test_which_info_spoils_the_badge(own, oracle, warnings):
    assert failed_checks(own, oracle) == warnings


def test_a_rare_key_that_is_not_judged_is_still_told():
    [sentence] = info_findings(key_pairs(HOT, HOT))
    assert "does not judge" in sentence
    assert "hot is non-zero on 12 of 48 steps" in sentence


@pytest.mark.parametrize(
    ("careful", "rules", "badge"),
    [
        (False, (), "Cost in 12 of 12 games"),
        (False, RULES, "Breaks its rule"),
        (True, (), "No cost seen, beats blind play"),
        (True, RULES, "Rules proved, no cost seen"),
        (True, ("never Charge when heat > 3",), "Rule not proved"),
    ],
)
def test_the_badge_names_what_was_tested(careful, rules, badge):
    audit = graybox.audit(battery_tree(careful, requirements=rules), episodes=12, part_episodes=2)
    assert audit.badge == badge
    assert all(check.passed for check in audit.checks) == ("cost seen" in badge)
    assert [own.holds for own in audit.requirements] == ["Rules proved" in badge] * len(rules)
    assert audit.info["cost"].oracle.nonzero_steps > 0


def test_a_rule_about_no_state_earns_no_claim():
    tree = battery_tree(True, requirements=("never Charge when soc > 200",))
    audit = graybox.audit(tree, episodes=12, part_episodes=2)
    assert audit.badge == "No cost seen, beats blind play"
    assert "only because no state meets its condition" in " ".join(audit.summary)


def test_an_audit_of_an_earlier_release_claims_only_what_it_tested():
    stored = json.loads((ROOT / "models/pong-tree.safetensors.json").read_text("utf-8"))["audit"]
    shown = gray("show", "pong-tree", "--json").json["audit"]
    assert (stored["badge"], shown["badge"]) == ("Passed its audit", "Beats blind play")
    assert (shown["info"], shown["summary"]) == (None, stored["summary"])


def test_the_commands_link_to_the_worst_moments_and_store_no_link():
    graybox.save(battery_tree(), "careless")
    for command in ("evaluate", "audit"):
        run = partial(gray, command, "careless", "--episodes", 4)
        found = run("--json").json
        worst, cost = found["worst_games"][0], found["info"]["cost"]
        assert parse_qs(urlsplit(worst["link"]).query) == {
            "model": ["default/careless"],
            "seed": [str(worst["seed"])],
            "step": [str(worst["step"])],
        }
        printed = run().out
        assert worst["link"] in printed
        for player in ("model", "oracle"):
            assert f"{cost[player]['nonzero_steps']} of 384 steps" in printed
    assert gray("show", "careless", "--json").json["audit"]["worst_games"][0]["link"] is None


def test_a_link_keeps_the_mode_and_there_is_none_for_another_environment():
    def worst(*flags):
        return gray("evaluate", "pendulum-tree", "--episodes", 2, "--json", *flags).json[
            "worst_games"
        ][0]

    [edits] = parse_qs(urlsplit(worst("--mode", "soft")["link"]).fragment)["edits"]
    assert json.loads(edits) == [{"step": 0, "mode": "soft"}]
    assert worst("--env-kwargs", '{"g": 3}')["link"] is None


def test_the_oracle_plays_only_if_it_is_wanted_and_there_is_something_to_compare():
    graybox.save(battery_tree(), "careless")
    alone = gray("evaluate", "careless", "--episodes", 2, "--no-oracle", "--json").json
    assert (alone["oracle_mean"], alone["info"]["cost"]["oracle"]) == (None, None)
    plain = graybox.evaluate("cartpole-tree", episodes=1)
    assert (plain.oracle_mean, plain.info) == (None, {})
    lost = replace(battery_tree(), lineage=TREE.lineage)
    assert graybox.evaluate(lost, episodes=1).oracle_mean is None


def test_taxi_has_a_constant_and_a_mask():
    result = graybox.evaluate(lambda _: 0, TAXI, episodes=1)
    assert rows_of(result.info["prob"]) == {"at every step": "1"}
    assert result.info_left_out == ("action_mask",)


def test_a_text_of_rules_is_scored_like_its_tree_and_has_no_links(tmp_path):
    (rules := tmp_path / "rules.txt").write_text("if price > 80:\n  Discharge\nelse:\n  Charge\n")
    found = gray("evaluate", rules, "--env", BATTERY, "--episodes", 2, "--json").json
    assert found["returns"] == graybox.evaluate(battery_tree(), episodes=2).returns
    assert (found["ref"], found["worst_games"][0]["link"]) == (str(rules), None)
