"""What a C or an ONNX file says of itself: what it takes, what it gives and what is proved."""

import json
from collections.abc import Iterator

from graybox.errors import GrayboxError
from graybox.exports.python_questions import used_features
from graybox.prose import counted
from graybox.spaces.features import Feature
from graybox.trees.complexity import numbers_of
from graybox.trees.formulas import spell_number
from graybox.trees.proof.check import Proof, own_proofs
from graybox.trees.tree import Tree


def check_shippable(tree: Tree, title: str) -> None:
    if len(tree.features) < len(tree.centre):
        raise GrayboxError(
            f"{title} takes named features, but this tree reads pixels. Export it as python."
        )
    if (tree.view.required_tree_view() or tree.view) != tree.view or tree.centre.any():
        raise GrayboxError(f"This tree's view cannot be written as {title}. Export it as json.")


def no_action(tree: Tree) -> int:
    """Return the number that stands for "nothing is legal", which no action has."""
    return min([0, *tree.env.action_space.starts]) - 1


def action_names(tree: Tree) -> list[str]:
    return [label.name for label in tree.env.action_space.labels()]


def quoted(name: str) -> str:
    """Put a name in quotes, and spell all that is invisible in it as JSON would."""
    text = json.dumps(name, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else json.dumps(letter)[1:-1] for letter in text)


def interface_notes(tree: Tree, mask: str) -> list[str]:
    """Return the lines that a caller must read. `mask` is the name of that input."""
    sections = [_summary(tree), _inputs(tree), _outputs(tree), _mask(tree, mask), _proved(tree)]
    blocks = filter(None, map(list, sections))
    return [line for block in blocks for line in ("", *block)][1:]


def _summary(tree: Tree) -> Iterator[str]:
    leaves = counted(tree.leaves, "leaf", "leaves")
    size = f"{leaves} and {counted(numbers_of(tree), 'number', 'numbers')}"
    yield f"A decision tree for {quoted(tree.env.id or tree.env.title)}, exported by Graybox."
    yield f"It has {size}. This is its hard path: each question is answered yes or no."
    if tree.mode != "hard":
        yield f"The tree is stored in mode {tree.mode}, in which Graybox may make other moves."


def _inputs(tree: Tree) -> Iterator[str]:
    used = used_features(tree)
    count = counted(len(tree.features), "finite number", "finite numbers")
    yield f"features holds {count}, in this order and in the environment's own units:"
    for place, feature in enumerate(tree.features):
        yield f"  [{place}] {_described(feature)}{'' if place in used else ' (not used)'}"
    if tree.view.kind_names:
        yield "They are measured on the screen's objects, which this file does not find."
        yield "In Python, graybox.make_env(tree) gives them."
    elif not tree.view.needs_only_the_frame:
        yield 'The caller remembers earlier steps. "x 2 back" is what x was two steps ago, and'
        yield '"after a" is 1 if the last action was a, else 0. For steps before the game began,'
        yield "give 0, or for a Discrete observation one less than its lowest value."


def _described(feature: Feature) -> str:
    name = quoted(feature.name)
    if feature.group:
        return f"{name}: 1 if so, else 0"
    return (
        name + f" in {quoted(feature.unit)}" * bool(feature.unit) + ", whole" * bool(feature.whole)
    )


def _outputs(tree: Tree) -> Iterator[str]:
    space = tree.env.action_space
    for place, (low, high) in enumerate(space.bounds):
        ends = f"{spell_number(low)} to {spell_number(high)}"
        yield f"action[{place}] is {quoted(space.names[place])}, clipped to {ends}."
    for place, (span, numbers) in enumerate(zip(space.spans, space.option_numbers, strict=True)):
        result = f"action[{place}]" if space.shape else "The action"
        yield f"{result} is the environment's own number:"
        for number, name in zip(numbers, action_names(tree)[span], strict=True):
            yield f"  {number} = {quoted(name)}"


def _mask(tree: Tree, mask: str) -> Iterator[str]:
    if tree.env.masked:
        size, none = tree.env.action_space.size, no_action(tree)
        yield f"{mask} holds {size} flags, one for each line above, which are true where that is"
        yield f"allowed now. The tree takes its best legal one, or gives {none} if none is."


def _proved(tree: Tree) -> Iterator[str]:
    """A stored rule is no proof, as an edit may have broken it. One about no state says nothing."""
    rules = [
        rule
        for rule, proof in own_proofs(tree)
        if isinstance(proof, Proof) and proof.holds and proof.applies
    ]
    if rules:
        yield "These rules are proved for one decision, within the environment's declared bounds:"
        yield from (f"  {quoted(rule)}" for rule in rules)
    if others := [rule for rule in tree.lineage.rules if rule not in rules]:
        yield "These rules were asked of it, and are broken, say nothing or could not be checked:"
        yield from (f"  {quoted(rule)}" for rule in others)
