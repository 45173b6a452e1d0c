"""Whether an oracle acts on what a tree's view lacks."""

import gymnasium as gym
import numpy as np
import pytest
from helpers import gray

import graybox
from graybox.analysis.blind_spots import blind_spots, lacking_cues
from graybox.analysis.relative_score import Baselines
from graybox.envs.episode_starts import Start
from graybox.envs.resolving import resolve_env
from graybox.play.policy import Policy, decisions_from
from graybox.play.rollout import play
from graybox.views.named_views import chosen_view
from graybox.views.narrowed_view import repainter_for

RED, GREEN = (196, 0, 0), (0, 100, 0)
"""The two are equally bright."""
QUICK = {"effort": 0.05, "max_leaves": 2, "episodes": 8}


class Lamp(gym.Env):
    """A lamp is red or green, and left or right. One thing about it gives the right action."""

    observation_space = gym.spaces.Box(0, 255, (24, 24, 3), np.uint8)
    action_space = gym.spaces.Discrete(2)

    def __init__(self, cue):
        self._cue = cue

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self._steps, self._side = 0, None
        return self._deal(), {}

    def step(self, action):
        reward, self._steps = float(action == self._right), self._steps + 1
        return self._deal(), reward, self._steps == 20, False, {}

    def _deal(self):
        colour, side = self.np_random.integers(2, size=2)
        has_moved = self._side not in (None, side)
        self._right = {"colour": colour, "side": side, "motion": has_moved}[self._cue]
        self._side, picture = side, np.zeros((24, 24, 3), np.uint8)
        picture[6:18, 12 * side : 12 * side + 12] = (RED, GREEN)[colour]
        return picture


gym.register("Lamp-v0", Lamp)


def by_colour(picture):
    return int(picture[..., 0].max() < 150)


def by_side(picture):
    return int(picture[:, 12:].sum() > picture[:, :12].sum())


class ByMotion(Policy):
    mode, portable = "greedy", False

    def __init__(self):
        self.env = resolve_env("Lamp-v0", {"cue": "motion"})
        self.view = chosen_view(self.env, "colour-motion")

    def decide(self, observations, rngs, legal=None):
        has_moved = (observations[:, -1] > 140).any(axis=(1, 2))
        return decisions_from(has_moved.astype(int), self.env.action_space)

    def in_mode(self, mode):
        return self


def explained(oracle, cue, view):
    return graybox.explain(oracle, "Lamp-v0", env_kwargs={"cue": cue}, view=view, **QUICK)


def test_explain_says_when_the_oracle_needs_what_the_view_lacks():
    shown = gray("show", graybox.save(explained(by_colour, "colour", "gray"), "blind")).out
    [spot] = gray("show", "blind", "--json").json["search"]["blind_spots"]
    assert spot["lacks"] == ["colour"]
    assert 7 < spot["oracle_score"] < 13
    assert "The oracle acts on what this tree's view lacks. Without colour, it scores" in shown
    assert "instead of 20.0" in shown


@pytest.mark.parametrize(
    ("oracle", "cue", "view"), [(by_colour, "colour", "colour"), (by_side, "side", "gray")]
)
def test_what_the_view_has_or_the_oracle_ignores_is_no_blind_spot(oracle, cue, view):
    stored = graybox.save(explained(oracle, cue, view))
    assert "blind_spots" not in gray("show", stored, "--json").json["search"]
    assert "lacks" not in gray("show", stored).out


@pytest.mark.parametrize(
    ("view", "lacks"), [("gray", [("motion",)]), ("colour", [("motion",)]), ("gray-motion", [])]
)
def test_motion_is_told_apart_from_colour(view, lacks):
    oracle, quiet = ByMotion(), lambda *report: None
    baselines = Baselines(oracle, range(8), quiet)
    spots = blind_spots(chosen_view(oracle.env, view), oracle, baselines, quiet)
    assert baselines.oracle_score == 20
    assert [spot.lacks for spot in spots] == lacks


@pytest.mark.parametrize(
    ("view", "oracle_view", "lacks"),
    [
        ("thesis", "thesis", ()),
        ("thesis", "thesis-oracle", ("fine detail",)),
        ("thesis", "colour-history-follow", ("motion", "colour", "shades of gray")),
        ("colour-motion-follow", "nature", ("fine detail", "the score bar")),
        ("gray-changes", "gray-history", ()),
    ],
)
def test_what_one_view_of_an_atari_screen_lacks_of_another(view, oracle_view, lacks):
    env = resolve_env("ALE/MsPacman-v5", {})
    assert lacking_cues(chosen_view(env, view), chosen_view(env, oracle_view)) == lacks


@pytest.mark.slow
def test_a_repainted_screen_keeps_the_ball_only_if_the_view_shows_it():
    tree = graybox.load("breakout-objects")
    moves = zip(range(300), play(tree, [Start(0)]), strict=False)
    screens = np.stack([move.frame for _, move in moves])
    below_the_bricks = screens[:, 100:180, 8:152]
    has_ball = below_the_bricks.any(axis=(1, 2, 3))

    def share_with_ball(view):
        repainted = np.stack(list(map(repainter_for(view, screens).start(), screens)))
        return (repainted[:, 100:180, 8:152].max(axis=(1, 2, 3)) > 20)[has_ball].mean()

    assert has_ball.sum() > 100
    assert share_with_ball(tree.view) > 0.95
    assert share_with_ball(chosen_view(tree.env, "shapes-motion")) > 0.95
    assert share_with_ball(chosen_view(tree.env, "thesis", level=120)) == 0


def test_distill_warns_of_a_view_that_lacks_its_oracles_motion(made):
    def warnings(view):
        return gray("distill", "bouts", "sdt", "--rounds", 0, "--epochs", 1, "--view", view).err

    assert "The oracle sees motion" in warnings("gray")
    assert "Warning" not in warnings("gray-motion")
