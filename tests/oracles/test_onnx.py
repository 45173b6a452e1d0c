import pickle
import re
import warnings

import gymnasium as gym
import msgspec
import numpy as np
import onnx
import pytest
import torch
from gymnasium import spaces
from helpers import ROOT, gray, members_of, write_zip
from onnx import numpy_helper, parser

import graybox
from graybox.envs.resolving import resolve_env
from graybox.oracles.onnx.graph import Graph
from graybox.oracles.onnx.matching import match_graph
from graybox.oracles.onnx.matching_view import match_view
from graybox.views.named_views import wrapper_view

BALANCE = np.array([[0, 0], [0, 0.1], [0, 3], [0, 1]])
FOUR = spaces.Box(-1, 1, (4,))
THREE = spaces.Discrete(3)
TORQUES = spaces.Box(np.float32([-2, 0]), np.float32([2, 10]))


class Noise(gym.Env):
    """It shows random observations, and takes only actions of its space."""

    def __init__(self, seen, taken, masked=False):
        self.observation_space, self.action_space = pickle.loads(pickle.dumps((seen, taken)))
        self.masked = masked

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(seed)
        self.steps = 0
        return self.observation_space.sample(), self.info()

    def step(self, action):
        self.steps += 1
        return self.observation_space.sample(), 1.0, self.steps == 12, False, self.info()

    def info(self):
        return {"action_mask": np.arange(3) != self.steps % 3} if self.masked else {}


def weights(*shape):
    return np.random.default_rng(1).normal(size=shape).astype(np.float32)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(signature, body, **constants):
    model = parser.parse_model(
        f'<ir_version: 9, opset_import: ["": 18, "own": 1]> policy {signature} {{ {body} }}'
    )
    for name, value in constants.items():
        model.graph.initializer.append(numpy_helper.from_array(np.float32(value), name))
    onnx.save(model, "policy.onnx")
    return model


def write_balance(output="logits"):
    signature = f"(float[N,4] x) => (float[N,2] {output})"
    return write(signature, f"{output} = MatMul(x, w)", w=BALANCE)


@pytest.fixture
def imported():
    """Import policy.onnx for an environment with these spaces."""

    def run(seen, taken, *flags, masked=False):
        gym.registry.pop("Noise-v0", None)
        gym.register("Noise-v0", lambda: Noise(seen, taken, masked), disable_env_checker=True)
        return gray("import", "policy.onnx", "--env", "Noise-v0", "--name", "it", *flags)

    yield run
    gym.registry.pop("Noise-v0", None)


def assert_plays_as(expected):
    env, player = gym.make("Noise-v0"), graybox.load("it").player()
    (observation, info), is_over = env.reset(seed=5), False
    while not is_over:
        action = player(observation, *info.values())
        assert action == pytest.approx(expected(observation, *info.values()), abs=1e-4)
        observation, _, is_over, _, info = env.step(action)


@pytest.mark.slow
def test_the_manuals_export_plays_as_its_module_does():
    actor = torch.nn.Sequential(torch.nn.Linear(4, 2, bias=False), torch.nn.Tanh())
    actor[0].weight.data = torch.tensor(BALANCE.T, dtype=torch.float32)
    env = gym.make("CartPole-v1")
    snippet = re.search(r"```py\n(.*?)```", (ROOT / "docs/onnx-and-hub.md").read_text(), re.S)[1]
    with warnings.catch_warnings(action="ignore"):
        exec(snippet, {"actor": actor, "env": env})
    result = gray("import", "policy.onnx", "--env", "CartPole-v1", "--name", "it")
    assert "The output `logits` (any, 2) holds a logit" in result.err
    assert "It scores 500 over" in result.err
    states = weights(200, 4)
    wanted = actor(torch.from_numpy(states)).argmax(1).tolist()
    assert graybox.load("it").predict(states)[0].tolist() == wanted


@pytest.mark.slow
def test_a_policy_goes_from_its_file_to_rules(tmp_path):
    write_balance()
    flags = "--effort 0.01 --keep 0 --no-refine --max-leaves 2 --episodes 2 --json"
    tree = gray("explain", "policy.onnx", "--env", "CartPole-v1", *flags.split()).json
    assert graybox.export(tree["ref"]).startswith("if spin > ")
    assert graybox.evaluate("policy.onnx", "CartPole-v1", episodes=2).mean == 500
    again = gray("import", tmp_path, "--env", "CartPole-v1", "--json").json["ref"]
    assert again == "default/CartPole-v1_ONNX"
    (tmp_path / "policy.onnx").unlink()
    assert gray("evaluate", again, "--episodes", 2, "--json").json["mean"] == 500
    assert graybox.evaluate(again, episodes=2, mode="sampled").mean < 500
    for_a_worker = pickle.loads(pickle.dumps(graybox.load(again)))
    assert for_a_worker.predict(np.array([[0, 0, 1, 0], [0, 0, -1, 0]]))[0].tolist() == [1, 0]


SCORES = "y = MatMul(x, w)"
BEST = "s = MatMul(x, w) y = ArgMax<axis=1, keepdims=0>(s)"
TANH = "s = MatMul(x, w) y = Tanh(s)"
OUTPUTS = {
    "q-values": (THREE, "float[N,3] q_values", SCORES, 3, np.argmax, "holds a Q-value"),
    "unnamed scores": (THREE, "float[N,3] out", SCORES, 3, np.argmax, "Assuming .* a logit"),
    "softmax": (
        THREE,
        "float[N,3] out",
        "s = MatMul(x, w) y = Softmax(s)",
        3,
        np.argmax,
        "Assuming .* a probability",
    ),
    "best": (THREE, "int64[N] out", BEST, 3, np.argmax, "Assuming .* the action"),
    "start": (
        spaces.Discrete(3, start=-1),
        "int64[N] action",
        BEST,
        3,
        lambda s: s.argmax() - 1,
        "Assuming .* counted from 0",
    ),
    "choices": (
        spaces.MultiDiscrete([2, 3], start=[0, 5]),
        "float[N,5] logits",
        SCORES,
        5,
        lambda s: [s[:2].argmax(), 5 + s[2:].argmax()],
        "holds a logit",
    ),
    "switches": (
        spaces.MultiBinary(3),
        "float[N,3] logits",
        SCORES,
        3,
        lambda s: 1 * (s > 0),
        "second option",
    ),
    "sigmoid": (
        spaces.MultiBinary(3),
        "float[N,3] out",
        "s = MatMul(x, w) y = Sigmoid(s)",
        3,
        lambda s: 1 * (s > 0),
        "Assuming .* second option",
    ),
    "controls": (
        TORQUES,
        "float[N,2] out",
        SCORES,
        2,
        lambda s: s.clip([-2, 0], [2, 10]),
        "Assuming .* environment's units",
    ),
    "unit controls": (
        TORQUES,
        "float[N,2] unit_actions",
        TANH,
        2,
        lambda s: np.tanh(s) * [2, 5] + [0, 5],
        "stretched",
    ),
    "tanh": (
        TORQUES,
        "float[N,2] actions",
        TANH,
        2,
        lambda s: np.tanh(s).clip([-2, 0]),
        "Warning: .* ends in tanh",
    ),
}


@pytest.mark.parametrize("case", OUTPUTS)
def test_each_kind_of_output_gives_the_graphs_own_move(case, imported):
    taken, output, body, count, action_of, said = OUTPUTS[case]
    body += f" {output.split()[1]} = Identity(y)"
    write(f"(float[N,4] x) => ({output})", body, w=weights(4, count))
    assert re.search(said, imported(FOUR, taken).err)
    assert_plays_as(lambda x: action_of(x @ weights(4, count)))


KEYS = spaces.Dict({"speed": FOUR, "gear": spaces.Discrete(3, start=1)})
PAIR = spaces.Tuple([spaces.Discrete(4), spaces.Discrete(3, start=2)])
PICTURE = spaces.Box(0, 255, (20, 24, 3), np.uint8)
INPUTS = {
    "one row": (FOUR, "float[1,4] x", lambda x: x),
    "a fixed batch": (FOUR, "double[3,4] x", lambda x: x),
    "a matrix": (spaces.Box(-1, 1, (2, 3)), "float[N,2,3] x", np.ravel),
    "one-hot": (spaces.Discrete(5, start=2), "float[N,5] x", lambda x: np.eye(5)[x - 2]),
    "a number": (spaces.Discrete(5, start=-2), "int64[N] x", np.ravel),
    "a tuple as numbers": (PAIR, "float[N,2] x", np.array),
    "a flattened dict": (KEYS, "float[N,7] x", lambda x: spaces.flatten(KEYS, x)),
    "one key": (KEYS, "float[N,4] speed", lambda x: x["speed"]),
    "channels last": (PICTURE, "uint8[N,20,24,3] x", np.ravel),
    "channels first": (PICTURE, "uint8[N,3,20,24] x", lambda x: x.transpose(2, 0, 1).ravel()),
}


@pytest.mark.parametrize("case", INPUTS)
def test_each_kind_of_input_gets_the_environments_own_numbers(case, imported):
    seen, given, numbers_of = INPUTS[case]
    w = weights(len(numbers_of(seen.sample())), 2)
    w /= 1000 if seen is PICTURE else 1
    body = f"c = Cast<to=1>({given.split()[1]}) f = Flatten(c) actions = MatMul(f, w)"
    write(f"({given}) => (float[M,2] actions)", body, w=w)
    assert imported(seen, spaces.Box(-99, 99, (2,))).code == 0
    assert_plays_as(lambda x: numbers_of(x) @ w)


def test_each_key_goes_to_its_input_and_other_inputs_and_outputs_are_idle(imported):
    write(
        "(float[N,4] speed, float[N,1] gear, float[N] state) => (float[N] out, float[N,3] logits)",
        "s = MatMul(speed, w) g = MatMul(gear, v) logits = Add(s, g) out = Identity(state)",
        w=weights(4, 3),
        v=[[0, 0.2, 0.4]],
    )
    assert "`gear` (any, 1) gets that key" in imported(KEYS, THREE).err
    assert_plays_as(
        lambda x: np.argmax(x["speed"] @ weights(4, 3) + x["gear"] * np.r_[0, 0.2, 0.4])
    )


def test_a_graph_without_a_batch_sees_stacked_frames(imported):
    write("(float[8] x) => (float[3] logits)", "logits = MatMul(x, w)", w=weights(8, 3))
    assert "--frame-stack" in imported(FOUR, THREE).refusal
    assert "last 2 steps" in imported(FOUR, THREE, "--frame-stack", 2).err
    past = [np.zeros(4)]
    assert_plays_as(lambda x: past.append(x) or np.argmax(np.ravel(past[-2:]) @ weights(8, 3)))


@pytest.mark.parametrize(
    ("signature", "body"),
    [
        ("(float[N,4] x) => (float[N,3] logits)", "logits = MatMul(x, w)"),
        (
            "(float[N,4] x, bool[N,3] action_mask) => (int64[N,1] action)",
            "s = MatMul(x, w) m = Where(action_mask, s, low) action = ArgMax<axis=1>(m)",
        ),
    ],
    ids=["outside", "inside"],
)
def test_a_policy_keeps_to_the_mask(signature, body, imported):
    write(signature, body, w=weights(4, 3), low=-np.inf)
    assert "mask" in imported(FOUR, THREE, masked=True).err
    assert_plays_as(lambda x, legal: np.where(legal, x @ weights(4, 3), -np.inf).argmax())


@pytest.mark.parametrize(
    ("taken", "signature", "body", "count", "said"),
    [
        (TORQUES, "(float[N,4] x) => (float[N,2] y)", TANH, 2, "unit_actions"),
        (TORQUES, "(float[N,4] x) => (float[N,4] y)", SCORES, 4, "no deviations"),
        (THREE, "(float[N,4] x) => (float[N,2] y)", SCORES, 2, "or 3 scores"),
        (THREE, "(float[N,5] z) => (float[N,5] y)", "y = Relu(z)", 3, "gives (any, 4)"),
        (THREE, "(float[N,4] x) => (int64[N] y)", BEST, 40, "from 0 to 2"),
        (spaces.Discrete(2), "(float[N,4] x) => (float[N,1] y)", SCORES, 1, "several ways"),
        (THREE, "(float[N,4] x) => (float[N,3] y, float[N,3] s)", TANH, 3, "which decides"),
        (THREE, "(int64[N,4] z) => (float[N,3] y)", f"x = Cast<to=1>(z) {SCORES}", 3, "int64"),
        (
            THREE,
            "(float[N,4] z, float[N,4] memory) => (float[N,3] y)",
            f"x = Add(z, memory) {SCORES}",
            3,
            "recurrent",
        ),
        (
            THREE,
            "(float[N,4] x, float[N,3] mask) => (float[N,3] y)",
            "s = MatMul(x, w) y = Mul(s, mask)",
            3,
            "has none",
        ),
        (
            THREE,
            "(float[N,4] z) => (float[N,3] y)",
            f"n = RandomNormalLike(z) x = Add(z, n) {SCORES}",
            3,
            "drawn at random",
        ),
        (
            THREE,
            "(float[N,4] z) => (float[N,3] y)",
            f"x = Softmax<axis=0>(z) {SCORES}",
            3,
            "eval()",
        ),
        (THREE, "(float[N,4] z) => (float[N,3] y)", f"x = Log(z) {SCORES}", 3, "NaN"),
        (THREE, "(float[N,4] x) => (float[N,3] y)", "y = own.Magic(x)", 3, "own.Magic"),
    ],
    ids=lambda value: value if isinstance(value, str) and "=" not in value else "",
)
def test_what_cannot_be_read_for_sure_is_refused(taken, signature, body, count, said, imported):
    write(signature, body, w=weights(4, count))
    result = imported(FOUR, taken)
    assert result.code == 2
    assert said in result.err.splitlines()[-1]
    assert gray("show", "it").code == 2


def test_an_atari_policy_is_told_what_was_assumed():
    model = write(
        "(float[N,4,84,84] x) => (float[N,6] logits)",
        "p = GlobalAveragePool(x) f = Flatten(p) logits = MatMul(f, w)",
        w=weights(4, 6),
    )
    graph = Graph(model.SerializeToString())
    env, view, [assumed] = match_view(graph, resolve_env("ALE/Pong-v5"), None, 2)
    assert "4 gray screens of 84 by 84" in assumed
    assert (view, env.rules.frame_skip) == (wrapper_view(84, 4), 2)
    assert "does not divide its pixels by 255" in match_graph(graph, env, view)[1][-1]


def test_weights_come_only_from_a_data_file_beside_the_policy(tmp_path):
    def saved(location):
        options = {"location": location, "size_threshold": 0}
        onnx.save(write_balance(), "policy.onnx", save_as_external_data=True, **options)
        return "import", "policy.onnx", "--env", "CartPole-v1"

    assert "reads only a .data file" in gray(*saved("notes.txt")).refusal
    command = saved("policy.onnx.data")
    ref = gray(*command, "--json").json["ref"]
    (tmp_path / "policy.onnx.data").write_bytes(b"cut")
    assert "cut off" in gray(*command).refusal
    (tmp_path / "policy.onnx.data").unlink()
    assert "policy.onnx.data, which is missing" in gray(*command).refusal
    assert graybox.evaluate(ref, episodes=1).mean == 500


def test_other_files_and_flags_are_refused_with_the_remedy(tmp_path):
    write_balance()
    assert "Pass --env" in gray("explain", "policy.onnx").refusal
    flags = ["--env", "CartPole-v1"]
    assert "Leave --stats out" in gray("import", "policy.onnx", *flags, "--stats", "a.pkl").refusal
    for content in (b"", b"no graph", (tmp_path / "policy.onnx").read_bytes()[:70]):
        (tmp_path / "policy.onnx").write_bytes(content)
        assert "damaged" in gray("import", "policy.onnx", *flags).refusal
    assert "There is no file" in gray("explain", "other.onnx").refusal
    for name in ("actor.pt", "actor.pth"):
        torch.save(torch.nn.Linear(4, 2), name)
        assert "torch.onnx.export" in gray("explain", name, *flags).refusal


@pytest.mark.parametrize(
    "change", [{"meaning": "controls"}, {"meaning": "index"}, {"inputs": {"feeds": [], "batch": 1}}]
)
def test_a_stored_wiring_that_does_not_fit_reads_as_damaged(change, storage):
    write_balance()
    gray("import", "policy.onnx", "--env", "CartPole-v1", "--name", "it")
    members = members_of(storage / "default/it.zip")
    card = msgspec.json.decode(members["graybox.json"])
    card["wiring"] |= change
    write_zip(storage / "default/it.zip", members | {"graybox.json": msgspec.json.encode(card)})
    assert "damaged" in gray("evaluate", "it").refusal
