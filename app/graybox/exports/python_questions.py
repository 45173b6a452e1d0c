"""The variables that an exported tree reads, and its questions on them, as Python source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import floor

import numpy as np

from graybox.exports.python_spelling import constant, identifiers, template
from graybox.spaces.quantities import Quantity
from graybox.trees.formulas import question_of, spell_number, spell_sum
from graybox.trees.tree import Tree


def used_features(tree: Tree) -> list[int]:
    rows = [tree.weights, *([] if tree.slopes is None else tree.slopes)]
    used: list[int] = np.flatnonzero(np.vstack(rows).any(axis=0)).tolist()
    return used


@dataclass(frozen=True)
class _Variable:
    name: str
    quantity: Quantity

    @property
    def names_by_value(self) -> dict[float, str]:
        """The words that it holds in place of numbers, or none if numbers say as much."""
        own = self.quantity
        words = dict(zip(own.codes, own.labels, strict=True))
        are_numbers = all(word == str(value) for value, word in words.items())
        return {} if own.ordered or are_numbers or len(set(own.labels)) < len(words) else words

    def meanings(self) -> list[tuple["_Variable", float | str | None]]:
        """Return what each of its features tests it for, with None for its number."""
        own, words = self.quantity, self.names_by_value
        tested = [*[None] * own.ordered, *(words.get(value, value) for value in own.codes)]
        return [(self, value) for value in tested]


class Questions:
    """This spells a tree's questions. Without `quantities`, each feature is read as it is."""

    def __init__(self, tree: Tree, quantities: Sequence[Quantity] = ()) -> None:
        self._tree, self._features = tree, tree.features
        quantities = quantities or [Quantity(f.name, at) for at, f in enumerate(self._features)]
        variables = map(_Variable, identifiers([own.name for own in quantities]), quantities)
        self._meanings = [meaning for own in variables for meaning in own.meanings()]
        self.terms = [
            own.name if value is None else f"({own.name} == {value!r})"
            for own, value in self._meanings
        ]
        """The expression for each feature within a sum."""
        used = used_features(tree)
        self._used = list({own.name: own for own, _ in (self._meanings[n] for n in used)}.values())
        tables = (tuple(own.names_by_value.items()) for own in self._used)
        self._tables = list(dict.fromkeys(filter(None, tables)))

    def assignments(self) -> list[str]:
        """Return the lines that take the variables in use out of the list `features`."""
        return [f"{own.name} = {self._reading(own)}" for own in self._used]

    def helper_lines(self) -> Iterator[str]:
        """Yield the constants and the functions that the assignments need."""
        for number, table in enumerate(self._tables, 1):
            yield constant(f"NAMES_{number}", dict(table))
        patches = {
            own.name: [own.quantity.at + place for place in own.quantity.patch]
            for own in self._used
            if own.quantity.patch
        }
        if patches:
            yield from [constant("PATCHES", patches), template("patch_means")]
        if any(own.quantity.width for own in self._used):
            yield template("one_hot_codes")

    def test(self, node: int) -> str:
        """Return the condition under which a question goes right."""
        question = question_of(self._tree, node)
        meanings = [self._meanings[term.feature] for term in question.terms]
        asked = {own.name for own, _ in meanings}
        if len(asked) == 1 and all(value is not None for _, value in meanings):
            return self._category_test(node, asked.pop())
        weights = [term.weight for term in question.terms]
        if weights == [1] and self._features[question.terms[0].feature].whole:
            return f"{self._total(node)} >= {floor(question.number) + 1}"
        return f"{self._total(node)} > {spell_number(question.number)}"

    def margin(self, node: int) -> str:
        """Return the expression for a question's log-odds of going right."""
        threshold = spell_number(question_of(self._tree, node).number)
        return f"{self._tree.sharpness[node].item()!r} * ({self._total(node)} - {threshold})"

    def _total(self, node: int) -> str:
        tree = self._tree
        spelt = spell_sum(question_of(tree, node).terms, self.terms, times="*")
        # Sums with weights in sixteenths are exact as they are, and read better without rounding.
        is_rounded = tree.view.sum_places and (tree.weights[node] * 16 % 1).any()
        return f"round({spelt}, {tree.view.sum_places})" if is_rounded else spelt

    def _category_test(self, node: int, name: str) -> str:
        """List the categories that answer otherwise than having none of the question's flags."""
        question = question_of(self._tree, node)
        is_usually_right = question.number < 0
        values = tuple(
            self._meanings[term.feature][1]
            for term in sorted(question.terms, key=lambda term: term.feature)
            if (term.weight > question.number) != is_usually_right
        )
        if len(values) == 1:
            return f"{name} {'!=' if is_usually_right else '=='} {values[0]!r}"
        return f"{name} {'not in' if is_usually_right else 'in'} {values!r}"

    def _reading(self, variable: _Variable) -> str:
        own = variable.quantity
        value = f"features[{own.at}]"
        if own.patch:
            value = f"mean_of(features, PATCHES[{variable.name!r}])"
        elif own.width:
            options = {"start": (own.start, 0), "step": (own.divisor, 1), "count": (own.modulus, 0)}
            given = "".join(f", {key}={n}" for key, (n, usual) in options.items() if n != usual)
            value = f"decode(features[{own.at}:{own.end}]{given})"
        if table := tuple(variable.names_by_value.items()):
            return f"NAMES_{self._tables.index(table) + 1}.get({value})"
        return value
