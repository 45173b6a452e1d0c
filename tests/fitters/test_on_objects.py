import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import GRAY, PONG, gray
from planted_rules import ball_chaser, rule_list

import graybox
from graybox import GrayboxError
from graybox.envs.resolving import resolve_env
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.resolve_settings import resolve_settings

STUDY = """
episodes = 3
choice_episodes = 3

[[datasets]]
use = "play"

[[trees]]
type = "stump"
view = "objects"
rounds = 0
"""


def teacher():
    """It seldom meets the ball, which keeps the games short."""
    return rule_list("Breakout", [({"ball dy": 1}, -35, "RIGHT")], "LEFT")


@pytest.fixture
def recorded():
    """The storage holds a rule `teacher`, and a recording `play` of its games."""
    graybox.save(teacher(), "teacher")
    assert gray("generate", "teacher", 500, "--name", "play").code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tree_type", "rounds"), [("cart", 1), ("oblique", 0), ("sdt", 0), ("ant", 1)]
)
def test_each_fitter_copies_a_rule_on_objects(recorded, tree_type, rounds):
    flags = ["--view", "objects", "--max-leaves", 2, "--rounds", rounds, "--round-steps", 100]
    made = gray("distill", "play", tree_type, *flags, "--name", "copy", "--json").json
    tree, rule = graybox.load("copy"), teacher()
    env = graybox.make_env(tree)
    assert (made["settings"]["view"], len(tree.lineage.round_scores)) == ("objects", 2 * rounds)
    seen = [env.reset(seed=0)[0]]
    for _ in range(100):
        seen.append(env.step(rule.predict(seen[-1])[0])[0])
    wanted, chosen = (model.predict(np.array(seen))[0] for model in (rule, tree))
    assert np.mean(chosen == wanted) > 0.85 > np.bincount(wanted).max() / len(wanted)


@pytest.mark.slow
def test_a_study_fits_a_users_own_type_on_objects_and_reports_it(recorded, tmp_path):
    (file := tmp_path / "seen.toml").write_text(STUDY)
    own = ["--import", Path(__file__).with_name("stump_fitter.py")]
    subprocess.run([*GRAY, "run", file, "--workers", "1", *own], check=True)
    assert gray("report", "seen", "--output", tmp_path / "report.html").code == 0
    tables = "".join(table.read_text() for table in tmp_path.rglob("*.csv"))
    assert all(word in tables for word in ("stump", "view objects"))


@pytest.mark.slow
def test_a_tree_on_objects_plays_another_id_of_its_game():
    result = graybox.evaluate(ball_chaser(), "BreakoutNoFrameskip-v4", episodes=1)
    assert (result.env, result.mean > 5) == ("BreakoutNoFrameskip-v4", True)


def test_a_short_recording_of_objects_gets_the_epochs_of_named_features():
    def epochs(env, **typed):
        return resolve_settings(FitRequest.parse("sdt", typed), env, 1000).epochs

    assert epochs(PONG, view="objects") == epochs(resolve_env("CartPole-v1")) > epochs(PONG)


@pytest.mark.parametrize(
    ("tree_type", "typed", "remedy"),
    [
        ("cart", {}, "Add --view objects, or use sdt or ant."),
        ("oblique", {"view": "gray"}, "Choose --view objects, or use sdt or ant."),
        ("ant", {"view": "objects", "refine": 1000}, "`gray explain ORACLE --view objects`"),
        ("ant", {"view": "objects", "max_leaves": 100}, "or use sdt or cart"),
        ("ant", {"max_leaves": 100}, "or use sdt."),
        ("sdt", {"view": "objects", "threshold": "binary"}, "Leave --threshold out."),
    ],
)
def test_a_refusal_names_a_remedy_that_suits_the_view(tree_type, typed, remedy):
    with pytest.raises(GrayboxError) as refusal:
        resolve_settings(FitRequest.parse(tree_type, typed), PONG)
    assert remedy in str(refusal.value)
