import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from helpers import TAXI, files_in, gray

import graybox

RNG = np.random.default_rng(0)
STATES = RNG.normal(size=(300, 2)).round(4)
ACTIONS = (STATES[:, 0] > 0.5) + 2 * (STATES[:, 1] > 0) * (STATES[:, 0] <= 0.5)
ROWS = [
    f"{i // 50},{a},{b},{action},1"
    for i, ((a, b), action) in enumerate(zip(STATES, ACTIONS, strict=True))
]
HEADER = "episode,höhe,speed (m/s),action,reward"
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"


def rules_from(path, *flags):
    dataset = gray("import", path, *flags, "--json").json
    assert (dataset["kind"], dataset["steps"]) == ("dataset", 300)
    return graybox.export(gray("distill", dataset["ref"], "cart", "--json").json["ref"])


@pytest.fixture
def clean(tmp_path):
    (tmp_path / "clean.csv").write_text(CLEAN, "utf-8")
    return tmp_path / "clean.csv"


def test_a_log_gives_rules_in_its_own_names_and_units(clean):
    rules = rules_from(clean, "--action-names", "Stay,Sink,Rise")
    assert rules.startswith("if höhe > 0.48:")
    assert " m/s:" in rules
    assert sorted(word for word in rules.split() if word.istitle()) == ["Rise", "Sink", "Stay"]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", ";").replace(".", ",").encode(),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").encode("cp1252"),
        f"My action log,,,,\n,,,,\n{CLEAN},,,,\n\n".encode(),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
        CLEAN.replace("action,reward", "Action , REWARD").replace("\n", ",,\n").encode(),
        "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()).encode(),
        "\n".join([f",{HEADER}", *(f"{i},{row}" for i, row in enumerate(ROWS))]).encode(),
        CLEAN.replace("reward", "reward,Remarks").replace(",1\n", ",1,checked\n", 3).encode(),
    ],
    ids=range(10),
)
def test_a_csv_as_a_spreadsheet_saves_it_gives_the_same_tree(saved, clean, tmp_path):
    (tmp_path / "saved.CSV").write_bytes(saved)
    assert rules_from(tmp_path / "saved.CSV") == rules_from(clean)


def test_an_npz_gives_the_same_tree_as_the_csv(clean, tmp_path):
    names = ["höhe", "speed (m/s)"]
    np.savez(tmp_path / "log.npz", obs=STATES, actions=ACTIONS, feature_names=names)
    assert rules_from(tmp_path / "log.npz") == rules_from(clean)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,action\n1,0\nNaN,1\n", "line 3, has 'NaN' under a"),
        ("a,action\n1,0\n,1\n", "line 3, has nothing under a"),
        ("a,b\n1,0\n", "no header with a column called action"),
        ("a,action\n", "no rows"),
        ("a,A,action\n1,2,0\n", "two columns called a"),
        ("a,action\n1,5,0\n", "3 cells under 2 titles"),
        ("a;action\n1,500;0\n", "decimals or thousands"),
    ],
)
def test_a_faulty_csv_names_its_fault_and_stores_nothing(content, message, tmp_path, storage):
    (tmp_path / "log.csv").write_text(content)
    assert message in gray("import", tmp_path / "log.csv").refusal
    assert not files_in(storage)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"obs": [[0.0], [np.nan]], "actions": [0, 1]}, "obs[1] is NaN"),
        ({"obs": [[0.0]], "actions": [0, 1]}, "one row for each step"),
        ({"obs": np.array([{}], object), "actions": [0]}, "pickled objects are not read"),
        ({"weights": [1]}, "arrays called observations and actions"),
    ],
)
def test_a_faulty_npz_names_its_fault(arrays, message, tmp_path):
    np.savez(tmp_path / "log.npz", **arrays)
    assert message in gray("import", tmp_path / "log.npz").refusal


def test_a_log_must_fit_the_environment_that_is_named(clean):
    assert "the log has 2 features" in gray("import", clean, "--env", "CartPole-v1").refusal


def test_a_log_is_explained_by_agreement_and_plays_once_it_has_an_environment(clean):
    tree = gray("explain", clean, "--keep", 95, "--json").json
    assert (tree["leaves"], tree["search"]["measure"], tree["env"]) == (3, "agreement", None)
    assert graybox.export(graybox.explain(clean, keep=95)) == graybox.export(tree["ref"])
    assert "Pass --env ID" in gray("evaluate", tree["ref"]).refusal
    played = gray("evaluate", tree["ref"], "--env", "MountainCar-v0", "--episodes", 1, "--json")
    assert played.json["env"] == "MountainCar-v0"


def test_poor_episodes_can_be_left_out(tmp_path):
    good = [f"0,{x},{int(x > 4)},1" for x in range(10)]
    poor = [f"1,{x % 10},{int(x % 10 < 2)},0" for x in range(40)]
    (tmp_path / "log.csv").write_text("\n".join(["episode,x,action,reward", *good, *poor]))
    gray("import", tmp_path / "log.csv")
    tree = graybox.distill("log", "cart", min_return=5)
    assert graybox.export(tree) == (
        "if x > 4.5:  # question 1\n    Action 1  # leaf 2\nelse:\n    Action 0  # leaf 1\n"
    )
    assert "the best scored 10" in gray("distill", "log", "cart", "--min-return", 11).refusal


class Valves(gym.Env):
    """Only its spaces matter: a Dict whose keys are not in the log's order, and two choices."""

    action_names = ("inlet", "outlet")

    def __init__(self, single=False):
        self.observation_space = spaces.Dict(
            {"level": spaces.Box(0, 1, (2,)), "gear": spaces.Discrete(3, start=1)}
        )
        self.action_space = spaces.MultiDiscrete([3, 3], start=[-1, 0])
        if single:
            self.action_space, self.action_names = spaces.Discrete(3, start=-1), None

    def reset(self, seed=None, options=None):
        return {"level": np.float32([0, 1]), "gear": 1}, {}

    def step(self, action):
        return self.reset()[0], 0.0, True, False, {}


@pytest.fixture
def valves():
    gym.register("Valves-v0", Valves)
    yield "--env", "Valves-v0"
    del gym.registry["Valves-v0"]


def tree_from(path, header, rows, *flags):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    imported = gray("import", path, *flags, "--json")
    return graybox.distill(imported.json["ref"], "cart", rounds=0), imported.err


def test_a_log_of_a_tuple_gives_rules_on_its_numbers(tmp_path):
    hands = [
        (total, card, ace) for total in range(4, 22) for card in range(1, 11) for ace in (0, 1)
    ]
    rows = [(*hand, int(hand[0] < 17)) for hand in hands]
    tree, said = tree_from(tmp_path / "a.csv", "a,b,c,action", rows, "--env", "Blackjack-v1")
    assert "taken in this order: player's sum" in said
    assert "player's sum ≥ 17" in graybox.export(tree)
    assert [tree.player()(hand) for hand in hands] == [row[-1] for row in rows]


@pytest.mark.parametrize("coded", [lambda states: states, lambda states: np.eye(500)[states]])
def test_a_log_of_a_masked_game_may_hold_its_states_as_numbers_or_one_hot(coded, tmp_path):
    states = np.arange(500)
    np.savez(tmp_path / "log.npz", obs=coded(states), actions=states % 4)
    imported = gray("import", tmp_path / "log.npz", "--env", TAXI, "--json")
    assert "holds no masks" in imported.err
    tree = graybox.distill(imported.json["ref"], "cart", rounds=0)
    assert tree.leaves == 4
    assert tree.predict(states[:50])[0].tolist() == (states[:50] % 4).tolist()


@pytest.mark.parametrize("actions", ["action_outlet,action_inlet", "action_1,action_0"])
def test_keys_and_choices_are_matched_by_name_and_counted_as_the_environment_does(
    actions, valves, tmp_path
):
    rows = [
        (a, gear, b, 2 * (a > 0.5), gear - 2)
        for a in np.linspace(0, 1, 20)
        for b in (0, 0.5, 1)
        for gear in (1, 2, 3)
    ]
    tree, said = tree_from(tmp_path / "a.csv", f"level[1],gear,level_0,{actions}", rows, *valves)
    assert "Warning" not in said
    for a, gear, b, outlet, inlet in rows[::7]:
        assert tree.player()({"level": [b, a], "gear": gear}).tolist() == [inlet, outlet]


def test_actions_need_not_count_from_zero(valves, tmp_path):
    rows, flags = [(gear, 0, 0, gear - 2) for gear in (1, 2, 3) * 40], ["--env-kwargs", "single=1"]
    tree, said = tree_from(tmp_path / "a.csv", "gear,level 0,level 1,action", rows, *valves, *flags)
    assert "a whole number from -1 to 1" in said
    assert [tree.player()({"level": [0, 0], "gear": gear}) for gear in (1, 2, 3)] == [-1, 0, 1]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("gear,level_0,level_1,action_0,action_1\n0,0,0,0,0", "has 0 where Valves-v0 has a whole"),
        ("gear,level_0,level_1,action_0,action_1\n1,0,0,2,0", "the action [2.0, 0.0]"),
        ("gear,level_0,level_1,action\n1,0,0,0", "has 1 action columns"),
        ("height,level_1,gear,action_0,action_1\n1,0,1,0,0", "Call them gear, level 0, level 1"),
        ("gear,level,action_0,action_1\n1,0,0,0", "3 numbers a step (gear, level 0, level 1)"),
        ("a,b,c,d,e,action_0,action_1\n1,1,0,0,0,0,0", "not one-hot"),
    ],
)
def test_a_log_that_does_not_fit_the_new_spaces_is_refused(text, said, valves, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    result = gray("import", tmp_path / "a.csv", *valves)
    assert result.code == 2
    assert said in result.err.splitlines()[-1]
    assert gray("show", "a").code == 2


def test_a_log_of_pictures_is_refused(clean):
    assert "observed as pictures" in gray("import", clean, "--env", "ALE/Pong-v5").refusal
