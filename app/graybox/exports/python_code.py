"""This module writes a tree as a Python file."""

import re
import zlib
from base64 import b85encode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import starmap
from textwrap import indent
from typing import cast

import msgspec
import numpy as np

from graybox.errors import GrayboxError
from graybox.exports.embedded_source import embedded_source
from graybox.exports.python_leaves import LeafCode
from graybox.exports.python_questions import Questions
from graybox.exports.python_spelling import constant, long_text, template
from graybox.exports.text_json_dot import branches
from graybox.spaces.observations import FeatureSpace, ImageSpace
from graybox.spaces.parts import Part
from graybox.trees.tree import Tree
from graybox.views.feature_steps import Decode
from graybox.views.feature_view import FeatureView

_OBJECT_MODULES = ("locating", "tracking", "floor", "measuring")
_SUMMARY = "A decision tree, exported by Graybox. `act(observation)` gives its action."
_MASKED_SUMMARY = """A decision tree, exported by Graybox.

`act(observation, action_masks)` gives its best legal action. Pass the environment's mask at every
step: without one, the action may be illegal.
"""
_ACT = """

def act(observation{parameter}):
    \"""Takes the environment's own observation, or the same as one flat list.\"""
    return choose(flatten(observation){argument})
"""


def as_python(tree: Tree) -> str:
    source = "\n".join(_BODIES[tree.view.form](tree))
    # Each function stands between two empty lines, whichever parts were joined.
    source = re.sub(r"\n+(?=def act|def choose)", "\n\n\n", source)
    source = re.sub(r"(\n +return .*)\n+(?=\w)", r"\1\n\n\n", source)
    return re.sub(r"\n{4,}", "\n\n\n", source).rstrip() + "\n"


def _header(tree: Tree, *, is_mixed: bool, imports: Sequence[str] = ()) -> list[str]:
    imports = ["import math", "import random"] * is_mixed + list(imports)
    return [
        f'"""{_MASKED_SUMMARY if tree.env.masked else _SUMMARY}"""',
        "",
        *imports,
        *[""] * bool(imports),
        constant("ENV", tree.env.id),
        constant("ACTIONS", [label.name for label in tree.env.action_space.labels()]),
    ]


def _feature_tree_lines(tree: Tree) -> Iterator[str]:
    view = cast(FeatureView, tree.view)
    memory, parts = view.undecoded().exported_constants(), _parts_of(tree)
    quantities = [own for step in view.steps if isinstance(step, Decode) for own in step.quantities]
    questions = Questions(tree, quantities)
    leaves = LeafCode(tree, questions.terms, mixed=_is_mixed(tree))
    yield from _header(tree, is_mixed=_is_mixed(tree))
    if not quantities:
        yield constant("FEATURES", [feature.name for feature in tree.features])
    if not (memory or parts or quantities):
        yield from leaves.helper_lines()
        names = questions.terms
        unpacking = f"({', '.join(names)}{',' * (len(names) == 1)}) = map(float, observation)"
        yield f"def act(observation{leaves.mask_parameter}):"
        yield _body(tree, [unpacking], questions, leaves)
        return
    yield f"def choose(features{leaves.mask_parameter}):"
    yield _body(tree, questions.assignments(), questions, leaves)
    if memory:
        yield constant("VIEW", memory["VIEW"])
        yield constant("FIRST_ACTION", (*tree.env.action_space.starts, 0)[0])
        yield template("step_memory").format(
            parameter=leaves.mask_parameter, argument=leaves.mask_argument
        )
    else:
        yield _ACT.format(parameter=leaves.mask_parameter, argument=leaves.mask_argument)
    yield constant("INPUTS", view.inputs)
    yield constant("SIZE", view.undecoded().shape[0])
    yield constant("PARTS", msgspec.to_builtins(parts))
    takes_words = not (parts or memory)
    yield constant("WORDS", {q.at: q.codes_by_word for q in quantities if q.labels and takes_words})
    yield template("flat_observation")
    yield from questions.helper_lines()
    yield from leaves.helper_lines()


def _parts_of(tree: Tree) -> tuple[Part, ...]:
    """A tree that was stored on one-hot vectors learns their parts from its environment.

    If that cannot be built here, the file takes only the vectors.
    """
    env = tree.env
    with suppress(GrayboxError):
        env = env.with_parts()
    space = cast(FeatureSpace, env.observation_space)
    return space.parts if (sum(part.size for part in space.parts),) == space.shape else ()


def _object_tree_lines(tree: Tree) -> Iterator[str]:
    """The rule comes first, for readers. The code that finds objects is Graybox's own."""
    imports, finding = embedded_source("graybox.objects", _OBJECT_MODULES)
    yield from _header(tree, is_mixed=_is_mixed(tree), imports=["import base64", *imports])
    questions = Questions(tree)
    leaves = LeafCode(tree, questions.terms, mixed=_is_mixed(tree))
    yield "def choose(features):"
    yield _body(tree, questions.assignments(), questions, leaves)
    yield constant("FEATURES", [feature.name for feature in tree.features])
    constants = tree.view.exported_constants()
    yield long_text("SCENE", constants["FINDER"].pop("scene"))
    yield from starmap(constant, constants.items())
    yield from leaves.helper_lines()
    yield from ["", template("object_patches"), "", finding, "", template("object_view")]


def _body(tree: Tree, opening: list[str], questions: Questions, leaves: LeafCode) -> str:
    """Return the body of the function that decides."""
    if not _is_mixed(tree):
        lines = [*opening, *branches(tree, questions.test, leaves.lines)]
    else:
        lines = [
            *opening,
            "margins = [",
            *(f"    {questions.margin(node)}," for node in range(tree.shape.inner)),
            "]",
            "leaves = [",
            *(f"    {leaves.opinion(leaf)}," for leaf in range(tree.leaves)),
            "]",
            f"return combine(margins, leaves{leaves.mask_argument})",
        ]
    return indent("\n".join(lines), "    ") + "\n\n"


def _pixel_tree_lines(tree: Tree) -> Iterator[str]:
    arrays = [tree.centre, tree.weights, tree.bias, tree.sharpness, tree.values]
    numbers = np.concatenate(arrays if tree.slopes is None else [*arrays, tree.slopes], axis=None)
    packed = b85encode(zlib.compress(numbers.astype("<f4").tobytes())).decode()
    yield from _header(tree, is_mixed=True)
    yield from starmap(constant, ({"SOURCE": None} | tree.view.exported_constants()).items())
    yield constant("CHANNELS_FIRST", cast(ImageSpace, tree.env.observation_space).channels_first)
    yield long_text("PACKED", packed)
    yield from LeafCode(tree, (), mixed=True).helper_lines()
    yield template("pixel_view")


_BODIES = {
    "features": _feature_tree_lines,
    "objects": _object_tree_lines,
    "planes": _pixel_tree_lines,
}


def _is_mixed(tree: Tree) -> bool:
    """Tell whether it takes more than `if` and `else` to play a tree on features."""
    return tree.mode != "hard"
