"""Each column gets its role, the table says so, and the user can override it."""

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from helpers import gray
from logged_play import ACTIONS, POS, STATES, STEPS, VEL, frame, read, refusal, written

import graybox

ROWS = np.arange(STEPS)
LIGHT = np.where(VEL > 0, "green", "red")


def exported(tree):
    exec(graybox.export(tree, "python"), code := {})
    return code["act"]


def test_every_import_prints_each_columns_role():
    log = read(frame(light=LIGHT, reward=1, episode=ROWS // 50, step=ROWS % 50))
    roles = "feature", "feature", "action", "category", "reward", "episode", "left out"
    assert tuple(log.roles.values()) == roles
    for title, role in log.roles.items():
        assert f"  {role}" in log.line(title)
    assert log.line("step").endswith("it counts the steps")


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("t", ROWS),
        ("t", 0.02 * (ROWS % 50)),
        ("Time (s)", np.cumsum(abs(POS))),
        ("frame", ROWS % 70),
        ("step", np.random.default_rng(0).permutation(ROWS)),
        ("ID", ROWS[::-1]),
        ("order_id", ROWS * 7919 % 10007),
        ("seed", ROWS // 50),
        ("trial", ROWS // 50),
        ("logged", 1.7e9 + ROWS / 10),
        ("Zeile", ROWS + 1),
        ("", ROWS),
        ("log_prob", -abs(POS)),
        ("when", pd.date_range("2025-03-01", periods=STEPS, freq="s").strftime("%FT%T")),
        ("when", pd.date_range("2025-03-01", periods=STEPS, freq="h", tz="UTC")),
        ("when", pd.date_range("2025-03-01", periods=STEPS).strftime("%d.%m.%Y")),
        ("when", pd.date_range("2025-03-01", periods=STEPS, freq="min").strftime("%I:%M %p")),
        ("key", [f"k{row:x}z" for row in ROWS]),
        ("policy", "ppo"),
        ("move", np.array(["left", "stay", "right"])[ACTIONS]),
    ],
    ids=range(20),
)
def test_indexes_ids_and_clocks_are_no_features(title, cells):
    table = frame()
    table.insert(0, title, cells)
    log = read(table)
    assert log.is_clean()
    assert next(iter(log.roles.values())) == "left out"


@pytest.mark.parametrize(
    "title", ["T", "t", "time", "return", "index", "next_pipe_dist", "next_pos", "lane_id"]
)
def test_a_feature_with_a_bookkeepers_title_is_kept(title):
    log = read(frame(vel=None, **{title: VEL}))
    assert log.is_clean()
    assert graybox.export(log.tree()).startswith(f"if {title} > ")


def test_whole_temperatures_and_the_hour_are_features():
    log = read(frame(T=20 + (5 * VEL).astype(int), hour=ROWS % 24, room_id=ROWS * 7 % 5))
    assert "left out" not in log.roles.values()


@pytest.mark.parametrize("spell", ["next_{}", "{}_next", "Next {}"])
@pytest.mark.parametrize("order", ["as played", "side by side", "shuffled"])
def test_the_next_state_is_bookkeeping(spell, order):
    walk = np.cumsum(np.random.default_rng(0).normal(size=(STEPS + 1, 2)), axis=0)
    later = {spell.format("pos"): walk[1:, 0], spell.format("vel"): walk[1:, 1]}
    table = frame(pos=walk[:-1, 0], vel=walk[:-1, 1], **later)
    if order == "side by side":
        table = table.assign(env=ROWS // 100).iloc[ROWS.reshape(3, 100).T.ravel()]
    log = read(table.sample(frac=1, random_state=0) if order == "shuffled" else table)
    assert log.card.env.observation_space.names == ("pos", "vel")
    assert log.line(spell.format("vel")).endswith("it repeats vel of the next step")


def test_text_is_a_category_whose_words_the_tree_takes():
    typed = [word.upper() if row % 7 == 0 else f" {word}" for row, word in enumerate(LIGHT)]
    log = read(frame(vel=None, light=typed), "--feature-names", "place (m),lamp")
    tree = log.tree()
    assert "lamp is red" in graybox.export(tree).lower()
    rows = list(zip(POS.tolist(), LIGHT.tolist(), strict=True))
    assert tree.predict(rows)[0].tolist() == tree.predict(log.states)[0].tolist() == [*ACTIONS]
    assert list(map(exported(tree), rows)) == list(map(tree.player(), rows)) == [*ACTIONS]
    with pytest.raises(graybox.GrayboxError, match="lamp is 'blue', and not one of"):
        tree.predict([0, "blue"])


def test_labels_may_be_mixed_with_numbers_often_empty_or_numbers_alone():
    gear, obstacle = np.array(["R", "N", "1", "2"])[ROWS % 4], np.where(POS > 1, "", LIGHT)
    log = read(frame(gear=gear, obstacle=obstacle, zone=ROWS % 3 * 5), "--categories", "zone")
    assert log.card.steps == STEPS
    assert log.line("gear").endswith("1, 2, N = 0, R = 3")
    assert log.line("obstacle").endswith("empty = 0, green = 1, red = 2")
    assert log.line("zone").endswith("0, 5, 10")


def test_a_tree_takes_the_logs_own_rows_whatever_its_categories_are():
    zone, gear = np.array([1, 2, 3.5, 10])[ROWS % 4], np.array(["N", "1", "2"])[ROWS % 3]
    region, unit = np.where(POS > -1, "NA", "EU"), np.where(VEL > 0, "k", "K")
    actions = 1 * (zone == 2) + 2 * (gear == "2") + 4 * (region == "NA") + 8 * (unit == "k")
    table = pd.DataFrame({"zone": zone, "gear": gear, "region": region, "unit": unit})
    tree = read(table.assign(action=actions), "--categories", "zone").tree(max_leaves=16)
    rows = [[z, int(g) if g == "2" else g, r, u] for z, g, r, u in table.to_numpy().tolist()]
    assert tree.predict(rows)[0].tolist() == list(map(exported(tree), rows)) == [*actions]
    shuffled = table.replace("NA", None).iloc[:, ::-1]
    assert tree.predict(shuffled)[0].tolist() == [*actions]
    assert tree.player()(shuffled.iloc[7]) == tree.predict(dict(table.iloc[7]))[0] == actions[7]


def test_a_rare_fault_that_decides_is_a_category_and_a_rare_remark_is_not():
    fault, remark = np.where(ROWS % 12, "", "HOT"), np.where(ROWS % 7, "", "checked")
    log = read(frame(fault=fault, remark=remark, action=1 * (fault == "HOT")))
    assert (log.roles["fault"], log.roles["remark"]) == ("category", "left out")


def test_a_clock_that_the_action_depends_on_is_kept_or_pointed_out():
    night = (ROWS % 24 < 6) | (ROWS % 24 > 21)
    actions = 1 * (np.where(night, -1, 1) > POS)
    assert read(frame(time=ROWS % 24, action=actions)).roles["time"] == "feature"
    assert read(frame(time=ROWS % 24)).roles["time"] == "left out"
    assert "Warning: step is left out, yet" in read(frame(step=ROWS % 24, action=actions)).said


@pytest.mark.parametrize(
    ("title", "cells"), [("id", POS[::-1]), ("act", POS[::-1]), ("cash", 1.2e9 + np.cumsum(VEL**2))]
)
def test_a_measurement_is_no_id_action_or_time_stamp(title, cells):
    log = read(frame(**{title: cells}))
    assert (log.roles[title], log.actions) == ("feature", ACTIONS.tolist())


@pytest.mark.parametrize("title", ["s'", "s2", "s_", "s_tp1"])
def test_a_primed_state_is_the_next_one_only_if_it_repeats_it(title):
    states = {"state": POS, title.replace("s", "state"): np.roll(POS, -1)}
    assert read(frame(pos=None, vel=None, **states)).states.shape == (STEPS, 1)
    later = list(map(str, np.roll(STATES, -1, axis=0)))
    assert read(frame(pos=None, vel=None, s=list(map(str, STATES)), **{title: later})).is_clean()
    assert read(frame(pos=None, vel=None, s=POS, **{title: VEL})).is_clean()


def test_a_category_that_may_be_the_action_itself_is_pointed_out():
    log = read(frame(verdict=np.array(["a", "b", "c"])[ACTIONS]))
    assert "Warning: verdict has one word for each action" in log.said


@pytest.mark.parametrize("values", [(-1, 0, 1), (-10, 0, 25), (0, 500, 1000), (300, 301, 302)])
def test_a_few_whole_numbers_are_choices_and_keep_their_values(values):
    actions = np.array(values)[ACTIONS]
    tree = graybox.load(graybox.save(read(frame(action=actions * 1.0)).tree()))
    assert tree.env.action_space.names == tuple(f"Action {value}" for value in values)
    assert [label.glyph for label in tree.env.action_space.labels()] == list(map(str, values))
    assert tree.predict(STATES)[0].tolist() == list(map(exported(tree), STATES)) == [*actions]
    assert list(map(exported(tree.in_mode("greedy")), STATES)) == [*actions]


def test_several_columns_of_whole_numbers_or_words_are_several_choices():
    steer, power = np.sign(POS).astype(int), np.where(VEL > 0, 100, -50)
    log = read(frame(action=None, action_steer=steer, action_power=power, action_lamp=LIGHT))
    wanted, tree = np.column_stack([steer, power, LIGHT == "red"]).tolist(), log.tree()
    assert tree.predict(STATES)[0].tolist() == list(map(exported(tree), STATES)) == wanted
    assert "action_lamp = green" in graybox.export(tree)


def test_many_whole_numbers_are_a_control_and_continuous_makes_one_of_few():
    assert read(frame(action=(100 * VEL).round())).card.env.action_space.bounds
    log = read(frame(action=ACTIONS - 1, light=LIGHT), "--continuous", "--ignore", "light")
    assert log.card.env.action_space.bounds == ((-1, 1),)
    assert log.states.tolist() == STATES.tolist()


def test_flags_override_every_role():
    table = frame(action=POS > 1, u=ACTIONS, gain=2, run=ROWS // 100, t=ROWS, **{"a, b": POS})
    flags = "--action-column", "U", "--reward-column", "gain", "--episode-column", "run"
    log = read(table, *flags, "--features", "vel,t", "--features", "a, b")
    assert log.states.tolist() == np.column_stack([VEL, ROWS, POS]).tolist()
    assert (log.actions, log.card.returns) == (ACTIONS.tolist(), (200, 200, 200))
    assert log.roles["action"] == log.roles["pos"] == "left out"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--ignore", "velo"], "no column 'velo'. Did you mean vel?"),
        (["--ignore", "pos", "--features", "pos"], "two roles"),
        (["--ignore", "action"], "Name the action with --action-column"),
        (["--ignore", "pos,vel"], "has 0 features"),
        (["--features", "when"], "can have no role, because it is a time stamp"),
        (["--decimal", "x"], "A decimal mark is"),
        (["--reward-column", "pos,vel"], "Only one column"),
    ],
)
def test_a_wrong_choice_is_named(flags, message):
    assert message in refusal(frame(when="2025-03-01"), *flags)


def test_columns_are_chosen_only_for_a_log():
    refusal = gray("explain", "cartpole-rules", "--categories", "spin").refusal
    assert "no file of logged play" in refusal


def test_the_tree_may_have_the_name_of_its_file():
    for name in ("log", "log-2"):
        assert gray("explain", written(frame()), "--name", name, "--json").json["kind"] == "tree"
        assert graybox.load(name).leaves == 3


CART = np.random.default_rng(0).normal(size=(40, 4)) / 10


@pytest.mark.parametrize(
    "titles",
    [
        "position velocity angle spin",
        "pos vel ang ang_vel",
        "x x_dot theta theta_dot",
        "Cart_Position CartVelocity pole.angle pole_angular_velocity",
        "obs_0 obs_1 obs_2 obs_3",
        "s1 s2 s3 s4",
    ],
)
@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 0, 2, 1]])
def test_columns_are_matched_to_the_environment_by_name(titles, order):
    table = pd.DataFrame(CART, columns=titles.split()).iloc[:, order].assign(action=1)
    log = read(table, "--env", "CartPole-v1")
    assert log.states.tolist() == CART.tolist()
    assert "spin of CartPole-v1" in log.line(titles.split()[3])
    assert "Warning" not in log.said


def test_a_swapped_log_gives_a_tree_that_plays():
    states = np.random.default_rng(0).uniform([-1.2, -0.07], [0.6, 0.07], (STEPS, 2))
    table = pd.DataFrame({"vel": states[:, 1], "pos": states[:, 0], "wind": POS})
    log = read(table.assign(action=2 * (table.vel > 0)), "--env", "MountainCar-v0")
    assert log.line("wind").endswith("MountainCar-v0 has no such feature")
    assert graybox.evaluate(log.tree(), episodes=5).mean > -150


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (frame()[["vel", "pos", "action"]], "had pos in another place than MountainCar-v0 has"),
        (frame(action=np.array(["left", "wait", "right"])[ACTIONS]), "had right in another"),
        (frame(action=ACTIONS - 1), "from -1 to 1, but MountainCar-v0 takes"),
    ],
    ids=["features", "words", "numbers"],
)
def test_an_environment_that_is_named_later_must_have_the_logs_order(table, message):
    log, env = read(table), ("--env", "MountainCar-v0")
    assert message in gray("explain", log.ref, *env).refusal
    assert message in gray("evaluate", graybox.save(log.tree()), *env).refusal


def test_names_that_cannot_settle_the_order_say_so():
    env = "--env", "MountainCar-v0"
    unknown = frame().rename(columns={"pos": "a", "vel": "b"})
    assert "Warning: The log's titles do not settle" in read(unknown, *env).said
    half = frame().rename(columns={"pos": "speed", "vel": "b"})
    assert "do not settle the order. Call them position, velocity" in refusal(half, *env)
    log = read(half, *env, "--features", "b,speed")
    assert (log.states.tolist(), "settle" in log.said) == (STATES[:, ::-1].tolist(), False)


def test_a_log_in_other_units_than_the_environments_gets_a_warning():
    assert (
        "pos lies outside the range of -1.2 to 0.6" in read(frame(), "--env", "MountainCar-v0").said
    )
    table = pd.DataFrame(CART, columns=["position", "velocity", "angle (deg)", "spin"])
    log = read(
        table.assign(action=np.where(CART[:, 2] > 0, "right", "left")), "--env", "CartPole-v1"
    )
    assert "Warning: CartPole-v1 has angle (deg) in rad instead" in log.said
    assert log.actions == (CART[:, 2] > 0).tolist()


@pytest.mark.parametrize(
    "table",
    [
        frame(T=POS[::-1], next_goal=VEL[::-1], light=LIGHT).rename(columns={"pos": "a"}),
        frame(pos=None, vel=None, a=POS, time=VEL.clip(0).cumsum()),
    ],
    ids=["extras", "a clock"],
)
def test_the_environment_settles_which_doubtful_columns_are_features(table):
    log = read(table, "--env", "MountainCar-v0")
    wanted = table[["a", "vel" if "vel" in table else "time"]]
    assert log.states.tolist() == wanted.to_numpy().tolist()


class Crossing(gym.Env):
    feature_names = ("light=red/green", "pos")
    observation_space = gym.spaces.Tuple([gym.spaces.Discrete(2), gym.spaces.Box(-2, 2, (1,))])
    action_space = gym.spaces.Discrete(3)

    def reset(self, seed=None, options=None):
        return (0, np.float32([0])), {}

    def step(self, action):
        return self.reset()[0], 0.0, True, False, {}


def test_words_become_the_environments_own_numbers():
    play = graybox.explain(frame(vel=None, light=LIGHT), Crossing).player()
    assert [play((1, [-1])), play((0, [-1])), play((0, [1]))] == [2, 0, 1]
    with pytest.raises(graybox.GrayboxError, match=r"'blue' under light.*one of red, green"):
        graybox.read_log(frame(vel=None, light=np.where(POS > 0, LIGHT, "blue")), Crossing)
