import ast
import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from importlib.resources import files
from itertools import islice

import numpy as np
import pytest
from planted_rules import ball_catcher, dot_eater, rule_list

import graybox
from graybox.envs.episode_starts import Start
from graybox.objects.patches import colour_codes, patches
from graybox.play.rollout import play

ALONE = """
import json, sys
sys.modules.update(dict.fromkeys(["graybox", "cv2", "msgspec", "gymnasium", "scipy"]))
import numpy as np
import policy

choose, features, actions = policy.choose, [], []
policy.choose = lambda seen: features.append(seen) or choose(seen)
for screens in np.load("games.npz").values():
    actions += map(policy.act, screens)
    policy.reset()
print(json.dumps([actions, features]))
"""


def names_of(source):
    names = {}
    exec(source, names)
    return names


def moves_of(tree, seed, steps):
    return list(islice(play(tree, [Start(seed)]), steps))


@pytest.fixture(scope="module")
def twins():
    part = files("graybox.exports") / "python_parts/object_patches.py.txt"
    return names_of("import numpy as np\n" + part.read_text("utf-8"))


def test_the_twin_gives_opencvs_colour_codes(twins):
    screen = np.random.default_rng(0).integers(256, size=(210, 160, 3), dtype=np.uint8)
    assert np.array_equal(twins["colour_codes"](screen), colour_codes(screen))


@pytest.mark.parametrize("density", [0, 0.01, 0.04, 0.08, 0.15, 0.6, 1])
def test_the_twin_gives_opencvs_patches(twins, density):
    rng = np.random.default_rng(0)
    for _ in range(100):
        mask = (rng.random(rng.integers(1, 40, size=2)) < density).view(np.uint8)
        assert twins["patches"](mask) == patches(mask)


def test_the_twin_finds_a_patch_inside_a_ring(twins):
    mask = np.pad(np.pad(np.ones((2, 2), np.uint8), 4), 1, constant_values=1)
    assert twins["patches"](mask) == patches(mask) == [(0, 0, 12, 12), (5, 5, 2, 2)]


@pytest.mark.slow
@pytest.mark.parametrize("planted", [ball_catcher, dot_eater])
def test_the_file_plays_from_the_screen_without_graybox_or_opencv(planted, tmp_path):
    tree = planted()
    games = [moves_of(tree, 0, 400), moves_of(tree, 1, 100)]
    np.savez(tmp_path / "games.npz", *([move.frame for move in game] for game in games))
    graybox.export(tree, "python", output=tmp_path / "policy.py")
    printed = subprocess.check_output([sys.executable, "-W", "error", "-c", ALONE], cwd=tmp_path)
    actions, features = json.loads(printed)
    moves = [move for game in games for move in game]
    assert len(set(actions)) > 2
    assert actions == [move.action for move in moves]
    assert features == [move.observations[0].tolist() for move in moves]


@pytest.mark.slow
def test_the_rule_reads_as_if_and_else_and_no_name_is_defined_twice():
    source = graybox.export(ball_catcher(), "python")
    assert "    if ball_landing - 6 * last_move_x > 8:\n        return 2  # 'Right'\n" in source
    defined = Counter(
        each.targets[0].id if isinstance(each, ast.Assign) else each.name
        for each in ast.parse(source).body
        if isinstance(each, ast.FunctionDef | ast.ClassDef)
        or (isinstance(each, ast.Assign) and isinstance(each.targets[0], ast.Name))
    )
    assert defined.most_common(1)[0][1] == 1


@pytest.mark.slow
def test_a_sum_that_equals_its_threshold_is_not_above_it():
    """In binary, 0.1 · 3 is more than 0.3."""
    tree = rule_list("Breakout", [({"ball dx": 0.1}, 0.3, "RIGHT")], "NOOP")
    seen = np.outer([3, 3.25], tree.weights[0] != 0)
    act = names_of(graybox.export(tree, "python"))["act"]
    assert list(map(act, seen)) == tree.predict(seen)[0].tolist() == [0, 2]


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["hard", "greedy", "soft"])
@pytest.mark.parametrize("name", ['"""\\', "x); print(1 #", "мяч", "if"])
def test_linear_leaves_play_alike_in_each_mode_whatever_a_kind_is_called(name, mode):
    plain = ball_catcher()
    slopes = np.random.default_rng(0).normal(0, 0.05, (*plain.values.shape, len(plain.centre)))
    view = plain.view.renamed({"ball": name, "paddle": "last move"})
    tree = replace(plain, view=view, slopes=slopes, mode=mode)
    exported, moves = names_of(graybox.export(tree, "python")), moves_of(tree, 0, 60)
    assert f"{name} landing" in exported["FEATURES"]
    assert [exported["act"](move.frame) for move in moves] == [move.action for move in moves]


@pytest.mark.slow
def test_text_json_and_dot_name_the_objects():
    tree, rule = ball_catcher(), "ball landing - 6 · last move x > 8"
    assert graybox.export(tree, "text").startswith(f"if {rule}:  # question 1\n    Right  # leaf")
    assert f'label="{rule}"' in graybox.export(tree, "dot")
    document = json.loads(graybox.export(tree, "json"))
    assert document["nodes"][0]["rule"] == rule
    assert document["view"]["finder"]["kinds"][0]["name"] == "paddle"
