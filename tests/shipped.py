"""Running the C and ONNX files of a tree, and states that lie on its thresholds."""

import ctypes
import os
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import onnx
import pytest
from helpers import random_rule_tree

import graybox
from graybox.oracles.onnx.graph import _extra
from graybox.trees.tree_shape import TreeShape

STRICT = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic"]
_DRIVER = """
void drive(long rows, const double *features, const unsigned char *legal, double *actions)
{{
    for (long row = 0; row < rows; row++, features += {inputs}, legal += {flags}) {{
        {number} action[{outputs}];
        {call};
        for (int at = 0; at < {outputs}; at++) *actions++ = (double)action[at];
    }}
}}
"""


def tool(name):
    """CI must run every test, but a developer's machine may lack a program."""
    if not (shutil.which(name) or os.environ.get("CI")):
        pytest.skip(f"{name} is not installed. `make test` installs it on Debian.")
    return name


def c_moves(tree, states, legal, folder, flags=STRICT):
    code, space = graybox.export(tree, "c"), tree.env.action_space
    assert "#include" not in code
    given = "features" + ", legal" * tree.env.masked
    driver = _DRIVER.format(
        inputs=states.shape[1],
        flags=space.size,
        number=re.search(r"(int|long long|double) (graybox_act\(|action\[)", code)[1],
        outputs=int(np.prod(space.shape)),
        call=f"graybox_act({given}, action)" if space.shape else f"*action = graybox_act({given})",
    )
    # A library is loaded once for each path, so each gets a new one.
    source = folder / f"tree{len(list(folder.iterdir()))}.c"
    source.write_text(code + driver, "utf-8")
    library = source.with_suffix(".so")
    subprocess.run([tool("cc"), *flags, "-shared", "-fPIC", source, "-o", library], check=True)
    actions = np.zeros((len(states), *space.shape))
    arrays = np.ascontiguousarray(states), legal.astype(np.uint8), actions
    pointers = (ctypes.c_void_p(array.ctypes.data) for array in arrays)
    ctypes.CDLL(library).drive(ctypes.c_long(len(states)), *pointers)
    return actions


def onnx_moves(tree, states, legal):
    content = graybox.export(tree, "onnx")
    onnx.checker.check_model(content, full_check=True)
    session = _extra("onnxruntime").InferenceSession(content)
    masks = {"action_masks": legal} if tree.env.masked else {}
    return session.run(["action"], {"features": states, **masks})[0]


def own_moves(tree, states, legal):
    hard = tree.in_mode("hard")
    batches = (slice(at, at + 2000) for at in range(0, len(states), 2000))
    moves = [hard.decide(states[b], [], legal[b] if tree.env.masked else None) for b in batches]
    return tree.env.action_space.to_env(np.concatenate([own.actions for own in moves]))


def hard_states(tree, count):
    """Return states and masks. Half of the states lie on a threshold, or one bit beside it."""
    rng, size, space = np.random.default_rng(0), len(tree.features), tree.env.action_space
    states = rng.normal(size=(count, size)) * np.maximum(tree.spread, 0.5)
    if tree.examples:
        seen = tree.examples.observations
        states = seen[rng.integers(len(seen), size=count)] + states * rng.choice([0, 1], (count, 1))
    states[::3] = states[::3].round(1)
    if tree.shape.inner:
        rows = np.arange(0, count, 2)
        nodes = rng.integers(tree.shape.inner, size=len(rows))
        weights = tree.weights[nodes]
        moved = (rng.random(weights.shape) * (weights != 0)).argmax(axis=1)
        states[rows, moved] = 0
        rest = (states[rows] * weights).sum(axis=1) + tree.bias[nodes]
        slopes = weights[np.arange(len(rows)), moved]
        tie = -rest / np.where(slopes, slopes, 1)
        # Sums on objects are rounded to nine places, which moves their boundary by 5e-10.
        tie += rng.choice([0, 0, 5e-10], len(rows)) / np.where(slopes, slopes, 1)
        states[rows, moved] = tie + rng.integers(-1, 2, len(rows)) * np.spacing(abs(tie) + 1e-300)
    legal = rng.random((count, space.size)) < 0.5
    for span in space.spans:
        legal[np.arange(count), rng.integers(span.start, span.stop, count)] = True
    return states, legal


def tree_of_shape(shape, env_id="LunarLander-v3"):
    """A random tree whose questions have short weights on a few features."""
    rng, small = np.random.default_rng(0), random_rule_tree(0, env_id)
    size = (shape.inner, len(small.features))
    return replace(
        small,
        shape=shape,
        weights=rng.normal(size=size).round(1) * (rng.random(size) < 0.4),
        bias=rng.normal(0, 0.3, shape.inner).round(2),
        sharpness=np.ones(shape.inner),
        values=rng.normal(size=(shape.leaves, small.env.action_space.size)),
    )


def chain(questions):
    """The shape in which each question's yes leads to the next question."""
    nodes = np.arange(questions)
    yes = np.where(nodes + 1 < questions, nodes + 1, 2 * questions)
    return TreeShape(np.column_stack([nodes + questions, yes]))


ODD_FEATURES = [
    "*/ x /* ??/",
    "\\input{x} $5 ^^M\\",
    "double",
    "Double",
    "电池荷电状态 (%)",
    "سرعة الرياح",
    "🔋 a--b ~|_#&",
    "größe θ (°)",
]
ODD_ACTIONS = ["\\", '100% "go"', "充電する バッテリーを今すぐ", "}\\end{document}"]


def oddly_named(tree):
    return replace(tree, env=tree.env.with_names(ODD_FEATURES, ODD_ACTIONS))
