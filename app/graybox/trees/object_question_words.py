"""A question on objects in plain words, whether a tree asks it or a caption does."""

from collections.abc import Sequence

from graybox.trees.object_phrases import (
    SWITCH_FACTS,
    SWITCH_QUESTIONS,
    Phrases,
    phrases_for,
    spell_amount,
    with_article,
)
from graybox.trees.object_questions import (
    Measurement,
    ObjectQuestion,
)
from graybox.views.object_view import ObjectView


class ObjectQuestionWords:
    def __init__(self, view: ObjectView, names: Sequence[str]) -> None:
        """`names` are what the kinds are called."""
        self._measurer, self._names = view.measurer, names

    def ask(self, asked: ObjectQuestion) -> str:
        lead, others = asked.lead, [other for other, _ in asked.others]
        if not others and (states := SWITCH_FACTS.get(lead.quantity)):
            yes = tuple(value for value in states if asked.weight * (value - asked.base) > 0)
            if question := SWITCH_QUESTIONS[lead.quantity].get(yes):
                return self._fill(question, lead)
        words = self._words(lead)
        # The bare limit means little if another term is far from zero as a rule.
        is_typical = all(self._words(m).sides or m.quantity.startswith("last") for m in others)
        amount = self._asked_amount(asked, words) if is_typical else self._enough(asked, words)
        return f"{self._fill(words.question, lead, amount=amount)}?"

    def _amount(self, value: float, words: Phrases) -> str:
        if not words.sides:
            return spell_amount(value, words.unit)
        if not round(value, 2):
            if words.is_relative:
                return f"in line with {with_article(self._names[0])}"
            return f"neither {words.sides[0].further} nor {words.sides[1].further}"
        return f"{spell_amount(abs(value), words.unit)} {self._side(words, value > 0)}"

    def _asked_amount(self, asked: ObjectQuestion, words: Phrases) -> str:
        base, is_more = asked.base, asked.weight > 0
        if not words.sides:
            return f"{'more' if is_more else 'less'} than {spell_amount(base, words.unit)}"
        if not base:
            return self._side(words, is_more)
        return f"{'more' if (base > 0) == is_more else 'less'} than {self._amount(base, words)}"

    def _enough(self, asked: ObjectQuestion, words: Phrases) -> str:
        if words.sides:
            return f"far enough {self._side(words, asked.weight > 0)}"
        return f"{'more' if asked.weight > 0 else 'less'} than its limit"

    def _side(self, words: Phrases, is_positive: bool) -> str:
        assert words.sides
        side = words.sides[is_positive]
        return f"{side.of} {with_article(self._names[0])}" if words.is_relative else side.way

    def _words(self, measurement: Measurement) -> Phrases:
        quantity, axis = measurement.quantity, self._measurer.track_axis
        if quantity == "landing" and not self._measurer.can_land(measurement.kind):
            quantity = "dy" if axis else "dx"
        return phrases_for(quantity, axis)

    def _fill(self, template: str, about: Measurement, **more: str) -> str:
        name, player = self._names[about.kind], with_article(self._names[0])
        return template.format(it=with_article(name), name=name, player=player, **more)
