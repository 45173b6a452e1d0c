import numpy as np
import pytest
from helpers import files_in, gray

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
    assert graybox.export(tree) == "if x > 4.5:\n    Action 1\nelse:\n    Action 0\n"
    assert "the best scored 10" in gray("distill", "log", "cart", "--min-return", 11).refusal
