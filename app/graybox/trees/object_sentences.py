"""The questions of a tree on objects in plain words, and their answers as facts about the game."""

from collections.abc import Sequence

from graybox.objects.floor import FAR
from graybox.objects.measuring import NEVER, Situation
from graybox.prose import listed
from graybox.spaces.arrays import Array
from graybox.trees.object_phrases import (
    SWITCH_FACTS,
    comparison,
    shown_limit,
    spell_amount,
)
from graybox.trees.object_question_words import ObjectQuestionWords
from graybox.trees.object_questions import (
    Measurement,
    ObjectQuestion,
    object_questions,
    objects_of,
)
from graybox.trees.tree import Tree

_MOST_ALLOWANCES = 3


class ObjectSentences(ObjectQuestionWords):
    def __init__(self, tree: Tree) -> None:
        self._view, self._questions = objects_of(tree), object_questions(tree)
        super().__init__(self._view, self._view.finder.names)

    def question(self, node: int) -> str:
        """Ask a question so that its right branch is yes. One that weighs nothing has no words."""
        if (asked := self._questions[node]) is None:
            return ""
        return self.ask(asked)

    def allowance(self, node: int) -> str:
        """Say what shifts a question's limit, if anything does."""
        asked = self._questions[node]
        return self._allowing(asked.measurements[1:]) if asked and asked.others else ""

    def facts(self, answers: Sequence[tuple[int, bool]], seen: Array) -> dict[int, str]:
        """State the answers as facts. Of questions that share a sum, the first speaks for all."""
        groups: dict[object, list[tuple[int, ObjectQuestion, bool]]] = {}
        for node, yes in answers:
            if asked := self._questions[node]:
                groups.setdefault(asked.sum, []).append((node, asked, asked.is_above(yes=yes)))
        facts: dict[int, str] = {}
        situation = self._view.situation_of(seen)
        for group in groups.values():
            facts |= {node: "" for node, _, _ in group}
            lows = [asked.limit(seen) for _, asked, is_above in group if is_above]
            highs = [asked.limit(seen) for _, asked, is_above in group if not is_above]
            limits = max(lows, default=None), min(highs, default=None)
            facts[group[0][0]] = self._fact(group[0][1], limits, seen, situation)
        return facts

    def shortfall(self, node: int, excess: float) -> str | None:
        """Say how the lead alone must change, if the sum lies this far above its threshold."""
        if (asked := self._questions[node]) is None or asked.lead.quantity in SWITCH_FACTS:
            return None
        words, must_rise = self._words(asked.lead), asked.is_above(yes=excess <= 0)
        # A sum that equals its threshold says no, so only a turn to yes must go past it.
        amount = "over " * (excess <= 0) + spell_amount(abs(excess / asked.weight), words.unit)
        if words.sides:
            change = f"shift {amount} {words.sides[must_rise].way}"
        else:
            change = f"{'grow' if must_rise else 'shrink'} by {amount}"
        return f"{self._fill(words.subject or words.noun, asked.lead)} must {change}"

    def remark(self, measurement: Measurement, seen: Array) -> str:
        """State a measurement by itself, in few words."""
        value, words = seen.item(measurement.feature), self._words(measurement)
        text = self._switch_state(measurement, value) or self._stand_in(
            measurement, value, self._view.situation_of(seen)
        )
        return self._fill(text or words.fact, measurement, amount=self._amount(value, words))

    def _switch_state(self, measurement: Measurement, value: float) -> str | None:
        return SWITCH_FACTS.get(measurement.quantity, {}).get(value)

    def _fact(
        self,
        asked: ObjectQuestion,
        limits: tuple[float | None, float | None],
        seen: Array,
        situation: Situation,
    ) -> str:
        lead, words = asked.lead, self._words(asked.lead)
        value = seen.item(lead.feature)
        shifting = [other for other, _ in asked.others if seen.item(other.feature)]
        if not asked.others and (state := self._switch_state(lead, value)):
            return self._fill(state, lead)
        if reason := self._stand_in(lead, value, situation):
            if not shifting:
                return self._fill(reason, lead)
            fact = f"{reason}, so “{{name}} {lead.quantity}” counts as {{amount}}"
            fact = self._fill(fact, lead, amount=spell_amount(value, words.unit))
        else:
            amount, lands = self._amount(value, words), self._lands(lead, situation)
            fact = self._fill(words.fact, lead, amount=amount, lands=lands)
        if words.sides and not (value or shifting):
            return fact
        places = int(words.unit != "px") if shifting else 2
        low, high = (None if at is None else shown_limit(at, value, places) for at in limits)
        fact += comparison(round(value, 2), low, high, words)
        allowance = self._allowing([self._as_it_stands(other, situation) for other in shifting])
        return fact + f" ({allowance})" * bool(shifting)

    def _as_it_stands(self, measurement: Measurement, situation: Situation) -> Measurement:
        """The landing of what is not coming is only its offset."""
        if measurement.quantity == "landing" and self._steps_to_go(measurement, situation) is None:
            return measurement._replace(quantity="dy" if self._measurer.track_axis else "dx")
        return measurement

    def _stand_in(self, lead: Measurement, value: float, situation: Situation) -> str | None:
        """Say why a value is a stand-in and no measurement, if it is one."""
        if lead.kind and situation.nearest[lead.kind - 1] is None:
            return "no {name} is in sight"
        if lead.quantity == "arrival" and value == NEVER:
            return "{it} is not coming soon"
        if lead.quantity == "distance" and value == FAR and self._view.finder.is_maze:
            return "{it} is out of reach"
        return None

    def _steps_to_go(self, about: Measurement, situation: Situation) -> float | None:
        body = situation.nearest[about.kind - 1] if about.quantity.startswith("landing") else None
        return self._measurer.steps_to_track(situation.player, body) if body else 0

    def _lands(self, lead: Measurement, situation: Situation) -> str:
        if (steps := self._steps_to_go(lead, situation)) is None:
            return "is not coming, and is now"
        return "will land" if steps <= NEVER else f"will in {NEVER} steps be"

    def _allowing(self, others: Sequence[Measurement]) -> str:
        nouns = list(dict.fromkeys(self._fill(self._words(m).noun, m) for m in others))
        if len(nouns) > _MOST_ALLOWANCES:
            nouns[_MOST_ALLOWANCES - 1 :] = [f"{len(nouns) - _MOST_ALLOWANCES + 1} other things"]
        return f"allowing for {listed(nouns)}"
