"""The trees that a search has tried, and the choice among them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite

from msgspec import structs

from graybox.analysis.relative_score import RelativeScore
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.fitters.types.cart import Cart
from graybox.fitters.types.oblique import Oblique
from graybox.trees.complexity import has_plain_questions, numbers_of
from graybox.trees.tree import Tree
from graybox.views.view import View

_SLACK = (0.25, 1.0)
"""The least and the most percentage points that a score may fall and still be said to hold."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A candidate is a tree with its score relative to the oracle and to random play."""

    tree: Tree
    relative: RelativeScore
    """Its errors are infinite if the tree dropped out after a few games."""
    agreement: float | None = None
    """The percentage of the oracle's moves that it makes, in the oracle's own held-out play."""
    commonest_agreement: float | None = None
    """The same for always making the oracle's commonest move."""
    is_rounded: bool = False

    @cached_property
    def numbers(self) -> int:
        return numbers_of(self.tree)

    @property
    def sees(self) -> str:
        return self.tree.view.form

    @property
    def is_kept(self) -> bool:
        """Whether the front stores the tree. Weight maps are too large for that."""
        return bool(self.tree.features)

    def passes(self, keep: float) -> bool:
        """Tell whether the tree keeps `keep` percent, with a standard error to spare.

        The margin is needed because, among many trees, one reaches the goal by chance.
        """
        return self.relative.kept - self.relative.kept_error >= keep

    def least_that_holds(self, keep: float) -> float:
        """Return the lowest share kept that is as good as this one, as far as the games tell."""
        least, most = _SLACK
        floor = self.relative.kept - min(max(self.relative.kept_error / 2, least), most)
        return max(floor, keep) if self.relative.kept >= keep else floor


@dataclass(frozen=True)
class Tried:
    """This is what one search tried."""

    candidates: list[Candidate]
    why_no_objects: str | None = None
    stores_copy: bool = field(default=False, kw_only=True)
    """Whether the most faithful tree must be a copy, and is stored under a name of its own."""

    def most_faithful(self) -> Candidate | None:
        """Return the short tree that agrees best with the oracle, if the search measured any."""
        measured = [
            c
            for c in self.candidates
            if c.agreement is not None and not (self.stores_copy and c.tree.lineage.refined)
        ]
        return max(measured, key=lambda c: (c.agreement, -c.numbers), default=None)


def is_discrete_world(view: View, env: EnvSpec) -> bool:
    """Tell whether a tree sees categories and whole numbers only, whose sums would mean little."""
    features = view.features(env)
    return all(own.whole for own in features) and any(own.group for own in features)


def leaf_counts(max_leaves: int) -> list[int]:
    """Return the sizes that a search tries, in growing order up to `max_leaves`."""
    return [
        *(leaves for leaves in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48) if leaves < max_leaves),
        max_leaves,
    ]


def typed_by_form(tree: Tree, *, refined: bool) -> Tree:
    """Name a tree's type after its questions, which a search may have changed since its fit."""
    fitter = Cart if has_plain_questions(tree) else Oblique
    return replace(tree, lineage=structs.replace(tree.lineage, type=fitter.name, refined=refined))


def good_enough(candidates: list[Candidate], keep: float) -> list[Candidate]:
    """Return the candidates that pass or, if none does, those that score as well as the best."""
    if passing := [candidate for candidate in candidates if candidate.passes(keep)]:
        return passing
    finished = [c for c in candidates if isfinite(c.relative.standard_error)] or candidates
    least = max(finished, key=lambda c: c.relative.kept).least_that_holds(keep)
    return [candidate for candidate in finished if candidate.relative.kept >= least]


def winner(candidates: list[Candidate], keep: float) -> Candidate:
    """Return the candidate with the fewest numbers among those that are good enough.

    Of equally short ones, plain thresholds and then rounded numbers are easier to read.
    """
    return min(
        good_enough(candidates, keep),
        key=lambda c: (
            c.numbers,
            not has_plain_questions(c.tree),
            not c.is_rounded,
            -c.relative.score,
        ),
    )


def best_plain(candidates: list[Candidate], keep: float) -> Candidate | None:
    """Return the winner among the trees whose questions each ask about one thing."""
    plain = [candidate for candidate in candidates if has_plain_questions(candidate.tree)]
    return winner(plain, keep) if plain else None


def within_numbers(candidates: list[Candidate], most: int | None) -> list[Candidate]:
    within = [c for c in candidates if most is None or c.numbers <= most]
    if not within:
        raise too_few_numbers(min(candidate.numbers for candidate in candidates))
    return within


def too_few_numbers(fewest: int) -> GrayboxError:
    return GrayboxError(
        f"The shortest tree that the search found has {fewest} numbers. Raise --max-numbers."
    )
