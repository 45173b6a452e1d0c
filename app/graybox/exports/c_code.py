"""This module writes the hard path of a tree on features as one C99 file."""

import re
from collections.abc import Iterator, Sequence
from importlib.resources import files
from string import Template

from graybox.exports.interface_notes import (
    action_names,
    check_shippable,
    interface_notes,
    no_action,
    quoted,
)
from graybox.exports.python_questions import used_features
from graybox.exports.python_spelling import identifier
from graybox.trees.formulas import (
    Formula,
    category_test,
    controls_of,
    least_whole,
    question_as_read,
    question_of,
    spell_number,
    spell_sum,
)
from graybox.trees.tree import Tree
from graybox.trees.wording import wording_of

_INDENT = "    "
_LONGEST_NAME = 40


def as_c(tree: Tree) -> str:
    check_shippable(tree, "C")
    rules, space = _Rules(tree), tree.env.action_space
    body = [*rules.variables(), "", *rules.branch(0)]
    parameters = [f"const double features[{len(tree.features)}]"]
    parameters += [f"const unsigned char legal[{space.size}]"] * tree.env.masked
    parameters += [f"{rules.number} action[{size}]" for size in space.shape]
    signature = f"{'void' if space.shape else rules.number} graybox_act({', '.join(parameters)})"
    notes = [*interface_notes(tree, "legal"), "", *_part("promises").splitlines()]
    lines = [
        "/*",
        *(f" * {_in_comment(line)}".rstrip() for line in notes),
        " */",
        "",
        f"{signature};",
        "",
        _part("opening"),
        *rules.helpers(),
        signature,
        "{",
        *_indented(body),
        "}",
        "",
        _part("closing"),
    ]
    return "\n".join(lines)


class _Rules:
    """This spells a tree's questions and leaves, and notes which helpers they call."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._space, self._wording = tree, tree.env.action_space, wording_of(tree)
        self._actions = action_names(tree)
        # A feature's place keeps its variable apart from all others, and from C's own words.
        self._names = [
            f"x{place}_{identifier(feature.name)[:_LONGEST_NAME]}".rstrip("_")
            for place, feature in enumerate(tree.features)
        ]
        self._called: set[str] = set()
        self._numbers = [number for own in self._space.option_numbers for number in own]
        whole = "int" if all(abs(number) < 2**15 for number in self._numbers) else "long long"
        self.number = whole if self._numbers else "double"
        """The type of an action's numbers. A controller's `int` may have only 16 bits."""

    def variables(self) -> list[str]:
        used = used_features(self._tree)
        lines = [f"const double {self._names[place]} = features[{place}];" for place in used]
        return lines or ["(void)features;"]

    def helpers(self) -> Iterator[str]:
        """Yield the functions that the branches call, once those are spelt."""
        gaps = {
            "number": self.number,
            "numbers": ", ".join(map(str, self._numbers)),
            "none": no_action(self._tree),
            "places": self._tree.view.sum_places,
        }
        for name in sorted(self._called):
            yield Template(_part(name)).substitute(gaps)

    def branch(self, node: int) -> list[str]:
        shape, lines = self._tree.shape, list[str]()
        while node < shape.inner:
            keyword = "} else if" if lines else "if"
            lines.append(f"{keyword} ({self._test(node)}) {{ {self._title(node)}")
            node, yes = shape.children[node].tolist()
            lines += _indented(self.branch(yes))
        leaf = self._leaf(node - shape.inner)
        return [*lines, "} else {", *_indented(leaf), "}"] if lines else leaf

    def _title(self, node: int) -> str:
        """Number a question as the viewer does, and word it if the code does not read alike."""
        tree = self._tree
        asked = (tree.features[term.feature].name for term in question_of(tree, node).terms)
        is_plain = all(map(str.isascii, asked)) and least_whole(tree, node) is None
        if category_test(tree, node) or not is_plain:
            return _comment(f"Question {node + 1}: {quoted(self._wording.question(node))}")
        return _comment(f"Question {node + 1}")

    def _test(self, node: int) -> str:
        question, is_below = question_as_read(self._tree, node)
        total = self._sum(Formula(question.terms, 0))
        threshold = _as_doubles(spell_number(question.number))
        if not self._tree.view.sum_places:
            return f"{total} {'<' if is_below else '>'} {threshold}"
        self._called.add("exceeds")
        return f"exceeds({threshold}, {total})" if is_below else f"exceeds({total}, {threshold})"

    def _leaf(self, leaf: int) -> list[str]:
        tree, space = self._tree, self._space
        sums = list(map(self._sum, controls_of(tree, leaf)))
        if tree.has_fixed_choices:
            results = list(self._fixed_choices(leaf))
        else:
            results = [*self._scored_choices(sums), *self._controls(sums)]
        targets = [f"action[{place}] =" for place in range(len(results))]
        statements = zip(targets if space.shape else ["return"], results, strict=True)
        return [line for pair in statements for line in " ".join(pair).split("\n")]

    def _fixed_choices(self, leaf: int) -> Iterator[str]:
        tree, space, masked = self._tree, self._space, self._tree.env.masked
        rankings = space.ranked(space.activate(tree.values[leaf]), masked=masked)
        for span, ranking in zip(space.spans, rankings, strict=True):
            wishes = [span.start + option for option in ranking]
            words = _comment(", else ".join(quoted(self._actions[wish]) for wish in wishes))
            if masked:
                self._called.add("first_legal")
                listed = f"(const int[]){{{', '.join(map(str, wishes))}, -1}}"
                yield f"first_legal({listed}, legal, {span.start}, {span.stop}); {words}"
            else:
                yield f"{self._numbers[wishes[0]]}; {words}"

    def _scored_choices(self, sums: Sequence[str]) -> Iterator[str]:
        mask = "legal" if self._tree.env.masked else "0"
        for span in self._space.spans:
            self._called.add("highest")
            scores = (
                f"{_INDENT}{score}, {_comment(quoted(name))}\n"
                for score, name in zip(sums[span], self._actions[span], strict=True)
            )
            listed = f"(const double[]){{\n{''.join(scores)}}}"
            yield f"highest({listed}, {mask}, {span.start}, {span.stop});"

    def _controls(self, sums: Sequence[str]) -> Iterator[str]:
        for control, ends in zip(sums, self._space.bounds, strict=False):
            self._called.add("clip")
            yield f"clip({control}, {_as_doubles(', '.join(map(spell_number, ends)))});"

    def _sum(self, formula: Formula) -> str:
        """The terms stand in the order of the features, in which the tree adds them."""
        terms = sorted(formula.terms, key=lambda term: term.feature)
        return _as_doubles(spell_sum(terms, self._names, formula.number, "*"))


def _as_doubles(code: str) -> str:
    """Give an exponent to each whole number that might not fit, or not convert, as an integer."""
    return re.sub(r"(?<![\w.])\d{10,}(?![\d.])", r"\g<0>e0", code)


def _comment(text: str) -> str:
    return f"/* {_in_comment(text)} */"


def _in_comment(text: str) -> str:
    """Break up whatever would end a comment, begin another, or be read as a trigraph."""
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", r"\\", text)


def _indented(lines: Sequence[str]) -> list[str]:
    return [_INDENT + line if line else "" for line in lines]


def _part(name: str) -> str:
    return (files(__package__) / "c_parts" / f"{name}.c.txt").read_text("utf-8")
