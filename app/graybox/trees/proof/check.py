"""Proving that a tree's hard path keeps a rule, or showing a state in which it does not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from msgspec import Struct, structs

from graybox.errors import GrayboxError
from graybox.spaces.arrays import Array, Floats, Legal, legal_rows
from graybox.trees.linear_conditions import exact
from graybox.trees.nested import nested
from graybox.trees.proof.breaches import broken_regions
from graybox.trees.proof.plain_states import named_values, plain_states, shortest
from graybox.trees.proof.region import Region
from graybox.trees.proof.requirement import Requirement, read_requirements
from graybox.trees.tree import Tree

_REGIONS_TRIED = 20


class Proof(Struct, frozen=True):
    """A proof is about one decision of the hard path, and not about where the game goes."""

    rule: str
    holds: bool
    applies: bool = True
    """Whether any state meets the rule's condition. If none does, it holds and says nothing."""
    counterexample: dict[str, float | str] | None = None
    """The value of each feature, or its category, in a state where the tree breaks the rule."""
    state: list[float] | None = None
    """The same state as the numbers that the tree's questions weigh."""
    observation: list[float] | None = None
    """The same state as `predict` takes it."""
    legal: list[bool] | None = None
    """The mask under which the rule is broken, where the environment has masks."""
    move: str | None = None
    leaf: int | None = None
    """The leaf that makes that move, counted from 0."""
    met_in_play: bool = False
    """Whether the state comes from a real game."""
    seed: int | None = None
    step: int | None = None
    """These two give the moment, if the game is one of the tree's own."""
    outside_bounds: tuple[str, ...] = ()
    """The features that were seen outside their declared bounds, where a proof does not reach."""
    warnings: tuple[str, ...] = ()
    """Sentences on the thresholds that real values miss by a hair, because of their precision."""


@dataclass(frozen=True)
class SeenStates:
    """These states were met in real games."""

    states: Floats
    legal: Legal = None
    moments: Sequence[tuple[int, int]] = ()
    """The seed and the step of each state, if the tree itself played."""


class Checker:
    def __init__(self, tree: Tree, rules: Sequence[str]) -> None:
        self._tree = tree.in_mode("hard")
        self.requirements = read_requirements(tree.env, tree.view, rules)
        self._bounds = tree.view.state_bounds(tree.env)

    def proofs(self, played: SeenStates | None = None) -> list[Proof]:
        """Check each rule. A counterexample comes from the play, or the examples, if it can."""
        seen = [played] if played else []
        if self._tree.examples:
            seen.append(SeenStates(self._tree.examples.observations))
        outside = np.zeros(len(self._bounds.spans), bool)
        for own in seen:
            outside |= self._bounds.outside(own.states).any(axis=0)
        names = tuple(self._tree.features[at].name for at in np.flatnonzero(outside).tolist())
        return [
            structs.replace(
                self._proof(own, seen),
                outside_bounds=names,
                warnings=tuple(dict.fromkeys(self._near_misses(own, seen))),
            )
            for own in self.requirements
        ]

    def _near_misses(self, requirement: Requirement, seen: list[SeenStates]) -> Iterator[str]:
        """Tell where an environment's 0.3, in single precision, is on the other side of 0.3."""
        for comparison in requirement.when.comparisons():
            (place, weight), *others = comparison.terms
            meant = float(threshold := comparison.threshold / weight)
            for own in seen if not others else ():
                values = own.states[:, place]
                for value in set(values[np.isclose(values, meant, 1e-6, 0)].tolist()):
                    holds = weight * exact(value) > weight * threshold
                    if value != meant == shortest(value) and holds == comparison.strict:
                        yield (
                            f"Mind that the game gives {self._tree.features[place].name} in single "
                            f"precision. Its {meant} is {value}, which falls on the other side of "
                            "this rule's threshold. Put thresholds between the values that occur."
                        )

    def _proof(self, requirement: Requirement, seen: list[SeenStates]) -> Proof:
        everything = Region.within(self._bounds)
        regions = broken_regions(nested(self._tree), requirement, everything)
        first = list(islice(regions, 1))
        for own in seen:
            # Where the rule holds, only a state outside the bounds can truly break it.
            counts = np.asarray(self._bounds.outside(own.states).any(axis=1)) | bool(first)
            # The examples have lost their masks, and may never have had all moves legal.
            if own.legal is None and self._tree.env.masked and first:
                continue
            if proof := self._seen_breach(requirement, own, counts):
                return proof
        if not first:
            return Proof(requirement.text, True, applies=everything.meets(requirement.when))
        # A breach that needs no mask is the plainer one.
        found = sorted(
            [*first, *islice(regions, _REGIONS_TRIED)], key=lambda b: b.legal is not None
        )
        fragile = None
        for region, legal in found:
            for state in plain_states(region, self._usual, self._freedom):
                # Most games give single precision, so a state should also break the rule in that.
                both = np.stack([state, state.clip(-1e38, 1e38).astype(np.float32)])
                masks = None if legal is None else np.stack([legal, legal])
                is_broken, stays_broken = self._broken(requirement, both, masks)
                if is_broken and stays_broken:
                    return self._counterexample(requirement, state, legal)
                fragile = fragile or ((state, legal) if is_broken else None)
        if fragile:
            return self._counterexample(requirement, *fragile)
        raise GrayboxError(
            f"The rule {requirement.text!r} is too close to call: the tree breaks it only exactly "
            "on a boundary, where rounding decides. Move its threshold a little."
        )

    def _seen_breach(
        self, requirement: Requirement, seen: SeenStates, counts: Array
    ) -> Proof | None:
        broken = self._broken(requirement, seen.states, seen.legal) & counts
        for row in np.flatnonzero(broken).tolist():
            if requirement.when.holds_at(list(map(exact, seen.states[row]))):
                legal = legal_rows(seen.legal, row)
                proof = self._counterexample(requirement, seen.states[row], legal)
                seed, step = seen.moments[row] if seen.moments else (None, None)
                return structs.replace(proof, met_in_play=True, seed=seed, step=step)
        return None

    @cached_property
    def _usual(self) -> Floats:
        """A real state near the middle of play, if the tree has examples."""
        if not (examples := self._tree.examples):
            return np.array(Region.within(self._bounds).state, np.float64)
        states, units = examples.observations, self._tree.view.distance_units(self._tree.spread)
        return np.asarray(states[abs((states - np.median(states, 0)) / units).sum(1).argmin()])

    @cached_property
    def _freedom(self) -> Floats:
        """How readily each feature leaves its usual value. One that looks whole hardly does."""
        examples = self._tree.examples
        looks_whole = (examples.observations % 1 == 0).all(axis=0) if examples else False
        return self._tree.spread * np.where(looks_whole, 1e-2, 1)

    def _broken(self, requirement: Requirement, states: Floats, legal: Legal) -> Array:
        return requirement.broken_by(states, self._tree.decide(states, [], legal).actions, legal)

    def _counterexample(self, requirement: Requirement, state: Floats, legal: Legal) -> Proof:
        tree, space = self._tree, self._tree.env.action_space
        if legal is None and tree.env.masked:
            legal = np.ones(space.size, bool)
        trace = tree.decide(state[None], [], legal_rows(legal, None))
        return Proof(
            requirement.text,
            holds=False,
            counterexample=named_values(tree.features, state),
            state=state.tolist(),
            observation=tree.view.encode(state, tree.env).tolist(),
            legal=None if legal is None else legal.tolist(),
            move=requirement.claim.spell(trace.actions[0]),
            leaf=int(trace.ends[0]) - tree.shape.inner,
        )


def check_rule(tree: Tree, rule: str) -> Proof:
    return Checker(tree, [rule]).proofs()[0]


def own_proofs(tree: Tree) -> Iterator[tuple[str, Proof | GrayboxError]]:
    """Yield each rule that stays with the tree, with its proof or the reason why it has none."""
    for rule in tree.lineage.rules:
        try:
            yield rule, check_rule(tree, rule)
        except GrayboxError as error:
            yield rule, error
