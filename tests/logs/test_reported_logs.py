"""Logs that were once misread, each with the rules that it must give."""

import re

import pytest
from helpers import ROOT, gray
from logged_play import imported

import graybox

LOGS = ROOT.parent / "shared/cases/logs"
pytestmark = pytest.mark.skipif(not LOGS.is_dir(), reason="../shared/cases/logs is absent.")


def rules_of(name, *flags):
    tree = gray("explain", LOGS / name, *flags, "--json").json
    assert tree["search"]["verdict"]["score"] > 95
    return graybox.export(tree["ref"])


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("thousands_de.csv", r"if alt > 1[34]\d\d:"),
        ("t_feature.csv", "if T > "),
        ("next_feature.csv", "if next_pipe_dist > "),
        ("categorical.csv", "if light is red:"),
        ("array_obs.csv", "if obs 1 > "),
        ("neg_actions.csv", r"if vel > .*\n    Action 1 .*\n(.*\n)+    Action -1 "),
    ],
)
def test_the_deciding_column_is_found(name, rule):
    assert re.match(rule, rules_of(name))


@pytest.mark.parametrize(
    "name", ["clean.csv.gz", "clean.parquet", "clean.xlsx", "timestamp_iso.csv"]
)
def test_the_same_play_gives_the_same_tree(name):
    assert rules_of(name) == rules_of("clean.csv", "--name", "clean-tree")


@pytest.mark.parametrize("name", ["interleaved.csv", "vecenv.npz"])
def test_four_environments_are_four_episodes(name):
    card = imported(LOGS / name).card
    assert (card.episodes, card.env.action_space.shape) == (4, ())


def test_swapped_columns_give_a_tree_that_reaches_the_flag():
    assert rules_of("swapped.csv", "--env", "MountainCar-v0", "--name", "swapped").startswith(
        "if velocity > "
    )
    assert graybox.evaluate("swapped", episodes=10).mean > -170
