"""An environment with any spaces, and random trees that ask all kinds of question about it."""

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from graybox.envs.resolving import resolve_env
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import TreeShape


def picture(*shape):
    return spaces.Box(0, 255, shape, np.uint8)


OBSERVATIONS = {
    "box": lambda: spaces.Box(-2, 2, (3,)),
    "discrete": lambda: spaces.Discrete(6, start=-2),
    "tuple": lambda: spaces.Tuple((spaces.Discrete(9), spaces.Discrete(2), spaces.Box(0, 1, (2,)))),
    "dict": lambda: spaces.Dict(
        weather=spaces.Discrete(3),
        stock=spaces.MultiDiscrete([3, 4], start=[1, 0]),
        inner=spaces.Dict(doors=spaces.MultiBinary(2), heat=spaces.Box(-1, 1, ())),
    ),
    "matrix": lambda: spaces.Box(-1, 1, (2, 3)),
    "camera": lambda: spaces.Dict(camera=picture(24, 20, 3), gear=spaces.Discrete(3)),
    "colour": lambda: picture(50, 70, 3),
    "gray": lambda: picture(40, 45),
    "one-channel": lambda: picture(40, 45, 1),
    "channels-first": lambda: picture(3, 36, 40),
    "stacked": lambda: picture(4, 24, 24),
}
ACTIONS = {
    "discrete": lambda: spaces.Discrete(4),
    "start": lambda: spaces.Discrete(4, start=-1),
    "multi": lambda: spaces.MultiDiscrete([3, 2], start=[1, 0]),
    "binary": lambda: spaces.MultiBinary(3),
    "box": lambda: spaces.Box(-1, 1, (2,)),
}


class AnySpace(gym.Env):
    """It shows random observations for 12 steps, and raises at an action that it does not allow."""

    def __init__(self, sees="box", does="discrete", masked=False):
        self.observation_space, self.action_space = OBSERVATIONS[sees](), ACTIONS[does]()
        self.masked = masked

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(int(self.np_random.integers(2**31)))
        self.steps = 0
        return self.observation_space.sample(), self.info()

    def step(self, action):
        space = self.action_space
        assert space.contains(np.asarray(action, space.dtype)[()]), action
        if self.masked:
            places = np.ravel(action) - np.ravel(getattr(space, "start", 0))
            assert all(own[place] for own, place in zip(self.legal, places, strict=True))
        self.steps += 1
        reward = float(np.sum(action))
        return self.observation_space.sample(), reward, False, self.steps == 12, self.info()

    def info(self):
        if not self.masked:
            return {}
        space, rng = self.action_space, self.np_random
        is_binary = isinstance(space, spaces.MultiBinary)
        counts = [2] * space.n if is_binary else getattr(space, "nvec", None)
        counts = [space.n] if counts is None else counts
        self.legal = [(rng.random(n) < 0.4) | (np.arange(n) == rng.integers(n)) for n in counts]
        return {"action_mask": np.concatenate(self.legal)}


gym.register("AnySpace-v0", AnySpace, disable_env_checker=True)


def any_space(sees, does, masked=False):
    return resolve_env("AnySpace-v0", {"sees": sees, "does": does, "masked": masked})


def own_games(env, games=3):
    """Yield a Gymnasium environment and its first observation and info, for each game."""
    built = gym.make(env.id, **env.kwargs)
    for seed in range(games):
        yield built, *built.reset(seed=seed)


def tree_on(env, view, seed=0, mode="hard", linear=False):
    """Sixteen leaves, under questions on categories, on single numbers and on sums."""
    rng, shape, space = np.random.default_rng(seed), TreeShape.full(4), env.action_space
    seen, engine = [], env.make_engine()
    for game in range(20):
        seen.append(view.start()(engine.reset(game).frame).ravel())
    seen, features = np.array(seen, float), view.features(env)
    size, outputs = seen.shape[1], (shape.leaves, space.size)
    weights = np.zeros((shape.inner, size)) if features else rng.normal(size=(shape.inner, size))
    centre = np.zeros(size) if features else seen.mean(axis=0).astype(np.float32)
    bias = np.zeros(shape.inner)
    for node in range(shape.inner if features else 0):
        # The last features are the newest, and the only ones that a game's first step fills.
        asked = rng.integers(max(0, size - 40), size, 3)
        group = [
            n for n, f in enumerate(features) if f.group and f.group == features[asked[0]].group
        ]
        if node % 3 == 2:
            weights[node, asked] = rng.normal(size=3).round(1)
        else:
            weights[node, rng.choice(group, 2) if group else asked[0]] = 1 if node % 4 else -1
        sums = seen @ weights[node]
        bias[node] = -round((sums.min() + sums.max()) / 2 + 0.013, 3)
    is_linear = linear or bool(space.bounds)
    scale = 1 if features else 1e-3
    slopes = rng.normal(size=(*outputs, size)).round(2) * scale if is_linear else None
    dtype = view.weight_dtype
    return Tree(
        env,
        view,
        shape,
        weights=(weights * scale).astype(dtype),
        bias=bias.astype(dtype),
        sharpness=np.full(shape.inner, 1.5, dtype),
        # Whole logits leave ties, which must fall the same way everywhere.
        values=rng.normal(size=outputs).round(0 if mode == "hard" else 3).astype(dtype),
        slopes=None if slopes is None else slopes.astype(dtype),
        centre=centre,
        spread=np.ones(size, dtype),
        mode=mode,
    )
