"""A map reading is what a pixel tree's own play showed about its maps, in terms of objects."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from graybox.objects.finder import Finder, Pixels

_Text = Annotated[str, Meta(max_length=500)]
_Percent = Annotated[float, Meta(ge=0, le=100)]


class Caption(Struct, frozen=True):
    """A caption is the short rule on objects that agrees best with one question."""

    verdict: Literal["agrees", "no rule", "one answer", "too rare"]
    steps: int
    """The steps of held-out games that reached the question. The figures below are of these."""
    text: _Text = ""
    """The rule as a question whose yes is the right branch. It may agree badly, or be empty."""
    agreement: _Percent | None = None
    commoner: _Percent | None = None
    """The agreement of always giving the commoner answer."""
    usually_yes: bool | None = None

    @property
    def title(self) -> str:
        """The rule if it agrees well, and else why there is none."""
        return {
            "agrees": self.text,
            "no rule": "No short rule fits",
            "one answer": f"Nearly always {'yes' if self.usually_yes else 'no'}",
            "too rare": "Seldom asked",
        }[self.verdict]

    @property
    def figures(self) -> str:
        """How well the title holds, in a few words."""
        if self.verdict == "agrees":
            return f"fits {_percent(self.agreement)} · a guess {_percent(self.commoner)}"
        return ""

    @property
    def account(self) -> str:
        """How well the title holds, in whole sentences."""
        steps, usual = f"{self.steps:,} held-out steps", "yes" if self.usually_yes else "no"
        if self.verdict == "too rare":
            return f"Play reaches it too seldom to test a rule, in {steps}."
        if self.verdict == "one answer":
            return f"It says {usual} on {_percent(self.commoner)} of {steps} that reach it."
        lead = "That rule agrees"
        if self.verdict == "no rule":
            if not self.text:
                return "No short rule on objects agrees well with it."
            lead = f"The best, “{self.text}”, agrees"
        return (
            f"{lead} with it on {_percent(self.agreement)} of {steps} that reach it. "
            f"Always saying {usual} agrees on {_percent(self.commoner)}."
        )


class EvidenceBasis(Struct, frozen=True):
    """A basis holds all that is needed to split a tree's sums at any step."""

    finder: Finder
    colours: tuple[tuple[Pixels, Pixels, Pixels], ...]
    """The exact colours of the finder's scene."""
    sees_bar: bool
    follows: bool
    same_moves: tuple[int, ...]
    """For each action, the first one that does the same."""
    crowds: tuple[int, ...] = ()
    """The kinds of which a screen often shows several."""
    usual: tuple[tuple[tuple[float, ...], ...], ...] = ()
    """What each part adds on the mean step that reaches a node, as (nodes, its sums, parts)."""


class MapReading(Struct, frozen=True):
    basis: EvidenceBasis | None = None
    captions: tuple[Caption, ...] = ()
    games: int = 0
    """The rules were chosen on this many games, and tested on as many others."""
    refusal: _Text = ""
    """Why there are no captions and no basis, if that is so."""


def _percent(value: float | None) -> str:
    """Only what never fails is called 100 %."""
    value = value or 0
    return f"{min(value, 99) if value < 100 else 100:.0f}\N{NO-BREAK SPACE}%"
