"""The names by which a text of rules knows features and moves. No two are alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from msgspec import structs

from graybox.envs.spec import EnvSpec
from graybox.spaces.features import Feature
from graybox.views.view import View

_ORDINARY = re.compile(r"[^\W_]\w*([ '-]\w+)*")
_KEYWORDS = {"if", "elif", "elseif", "elsif", "else", "otherwise", "then", "return", "highest"} | {
    *("and", "or", "not", "is", "of", "at", "above", "below", "between", "when", "unless")
}


@dataclass(frozen=True)
class RuleNames:
    features: list[Feature]
    outputs: list[str]
    """The name of each control, or of each move's score."""
    options: list[list[str]]
    """The options of each choice."""
    choices: list[str]
    """The name of each choice, if an action makes several."""

    @staticmethod
    def of(env: EnvSpec, view: View) -> "RuleNames":
        space, features = env.action_space, view.features(env)
        names = _distinct([feature.name for feature in features])
        choices = space.stored_fields().get("choices", ())
        moves = [[label.name for label in space.labels()]] * len(space.groups)
        return RuleNames(
            [structs.replace(own, name=name) for own, name in zip(features, names, strict=True)],
            _distinct(space.names),
            list(map(_distinct, [choice.options for choice in choices] or moves)),
            _distinct([choice.name for choice in choices]),
        )

    @property
    def are_ordinary(self) -> bool:
        """Whether all are plain words, none of which means anything in a rule."""
        terms = [feature.quantity_name for feature in self.features]
        labels = [feature.label for feature in self.features if feature.label]
        units = [feature.unit.replace("/", "") for feature in self.features if feature.unit]
        moves = [*self.choices, *chain(*self.options)] or self.outputs
        return all(name[0].isalpha() for name in terms) and all(
            _ORDINARY.fullmatch(name) and _KEYWORDS.isdisjoint(re.findall(r"\w+", name.lower()))
            for name in (*terms, *labels, *units, *moves)
        )


def quoted(name: str) -> str:
    """Put a name in backticks, within which no word or sign means anything."""
    return "`" + " ".join(name.splitlines()).replace("`", "``") + "`"


def _distinct(names: Sequence[str]) -> list[str]:
    """Number the later bearers of a name, as where two of a joystick's pushes both mean Up."""
    distinct: dict[str, None] = {}
    taken = set(names)
    for name in names:
        own, number = name, 1
        while own in distinct or (number > 1 and own in taken):
            own = f"{name} ({(number := number + 1)})"
        distinct[own] = None
    return list(distinct)
