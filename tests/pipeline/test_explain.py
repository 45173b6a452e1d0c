import re
import subprocess
from urllib.request import urlopen

import pytest
from helpers import GRAY, gray, zoo_agent

import graybox


@pytest.mark.slow
def test_one_command_turns_a_zoo_agent_into_rules():
    result = gray("explain", zoo_agent("ppo/CartPole-v1"), "--max-leaves", 2, "--keep", 100)
    rules = r"^if .*spin.* > .*:  # question 1\n    Push right  # leaf 2\nelse:\n    Push left  #"
    assert re.search(rules, result.out, re.M)
    assert "over 100 fresh games, hard path" in result.out
    assert "oblique, 2 leaves" in result.err
    oracle, tree = sorted(gray("list", "--json").json, key=lambda item: item["kind"])
    assert (tree["leaves"], tree["oracle"]) == (2, oracle["ref"])
    assert gray("evaluate", tree["ref"], "--seed", 500, "--json").json["mean"] >= 495


@pytest.mark.slow
def test_the_smallest_tree_that_keeps_enough_is_saved_with_its_curve_and_a_true_score():
    tree = gray("explain", "acrobot-oracle", "--keep", 90, "--effort", 0.2, "--json").json
    search, verdict = tree["search"], tree["search"]["verdict"]
    assert [point["kept"] >= 90 for point in search["curve"]] == [False, True]
    assert (tree["leaves"], tree["type"], search["reached"]) == (2, "cart", True)
    assert verdict["score"] == pytest.approx(graybox.evaluate(tree["ref"]).mean)
    gain = verdict["oracle_score"] - verdict["random_score"]
    assert verdict["kept"] == pytest.approx(
        100 * (verdict["score"] - verdict["random_score"]) / gain
    )
    assert "<- saved" in gray("show", tree["ref"]).out


def test_where_no_tree_gets_there_the_best_is_saved_and_it_says_so():
    result = gray("explain", "cartpole-oracle", "--max-leaves", 1, "--effort", 0.1, "--episodes", 5)
    assert "No tree within the limit reached 98 %" in result.out
    assert "Saved default/" in result.out


def test_seeds_add_intervals_and_compare_the_rules():
    flags = ["--seeds", 3, "--keep", 80, "--effort", 0.1, "--episodes", 10, "--json"]
    result = gray("explain", "mountaincar-rules", *flags)
    search = result.json["search"]
    low, high = search["score_interval"]
    assert low <= sum(seed["score"] for seed in search["seeds"]) / 3 <= high
    assert [seed["seed"] for seed in search["seeds"]] == [0, 1, 2]
    assert "All 3 seeds found the same rules." in result.err


@pytest.mark.slow
def test_an_atari_oracle_is_explained_by_an_ant_that_follows_the_player():
    flags = ["--max-leaves", 2, "--effort", 0.01, "--episodes", 2, "--json"]
    tree = gray("explain", "mspacman-oracle", "--view", "colour-motion-follow", *flags).json
    assert (tree["type"], tree["oracle"]) == ("ant", "gallery/mspacman-oracle")
    assert tree["leaves"] <= 2
    assert graybox.load(tree["ref"]).view.follow


@pytest.mark.slow
def test_web_opens_the_new_tree():
    flags = ["--keep", "50", "--effort", "0.1", "--name", "car", "--web", "--no-browser"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*GRAY, "explain", "mountaincar-rules", *flags], **pipes) as process:
        try:
            url = next(filter(None, (re.search(r"http\S+", line) for line in process.stderr)))[0]
            with urlopen(url) as response:
                assert (response.status, url.endswith("?model=default/car")) == (200, True)
        finally:
            process.terminate()
