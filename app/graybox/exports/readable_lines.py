"""The lines of the text export. Where a line would not read back, its names stand in backticks."""

from graybox.errors import GrayboxError
from graybox.trees.formulas import category_test, controls_of, question_of, spell_number, spell_sum
from graybox.trees.reading.leaves import HIGHEST
from graybox.trees.reading.rule_names import quoted
from graybox.trees.reading.rules import RulesReader, WrittenRules
from graybox.trees.tree import Tree
from graybox.trees.wording import wording_of


class ReadableLines:
    def __init__(self, tree: Tree) -> None:
        self._tree, self._wording = tree, wording_of(tree)
        self._reader = RulesReader(tree.env, tree.view)
        self._names = self._reader.names
        self._terms = [quoted(feature.term) for feature in self._names.features]
        # Weight maps have no names, and cannot be read back at all.
        self._needs_checking = bool(self._terms) and not self._names.are_ordinary
        self._any_leaf = "\n".join(
            [HIGHEST] * bool(self._names.options)
            + [f"{quoted(name)} = 0" for name in self._names.outputs]
        )

    def question(self, node: int) -> str:
        plain = self._wording.question(node)
        if not self._needs_checking:
            return plain
        safe, leaf = self._quoted_question(node), self._any_leaf
        texts = (f"if {own}:  # question 1\n{leaf}\nelse:\n{leaf}" for own in (plain, safe))
        return plain if self._read_alike(*texts) else safe

    def leaf(self, leaf: int) -> list[str]:
        plain = self._wording.leaf(leaf)
        if not self._needs_checking:
            return plain
        safe = self._quoted_leaf(leaf)
        texts = ("\n".join([f"{first}  # leaf 1", *rest]) for first, *rest in (plain, safe))
        return plain if self._read_alike(*texts) else safe

    def _read_alike(self, plain: str, safe: str) -> bool:
        return self._read(plain) == self._read(safe)

    def _read(self, text: str) -> WrittenRules | None:
        try:
            return self._reader.read(text, "")
        except GrayboxError:
            return None

    def _quoted_question(self, node: int) -> str:
        flags = [self._names.features[at] for at in category_test(self._tree, node)]
        if flags:
            labels = ", ".join(quoted(str(flag.label)) for flag in flags)
            return f"{quoted(str(flags[0].group))} is {'one of ' * (len(flags) > 1)}{labels}"
        formula = question_of(self._tree, node)
        return f"{spell_sum(formula.terms, self._terms)} > {spell_number(formula.number)}"

    def _quoted_leaf(self, leaf: int) -> list[str]:
        tree, names = self._tree, self._names
        if not tree.has_fixed_choices:
            formulas = zip(names.outputs, controls_of(tree, leaf), strict=True)
            return [HIGHEST] * tree.has_scored_choices + [
                f"{quoted(name)} = {spell_sum(own.terms, self._terms, own.number)}"
                for name, own in formulas
            ]
        rankings = tree.env.action_space.ranked(tree.values[leaf], masked=tree.env.masked)
        openings = [f"{quoted(choice)} = " for choice in names.choices] or [""]
        return [
            opening + ", else ".join(quoted(options[option]) for option in ranking)
            for opening, options, ranking in zip(openings, names.options, rankings, strict=True)
        ]
