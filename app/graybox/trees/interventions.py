"""A model that decides under a user's edits."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from graybox.errors import GrayboxError
from graybox.play.edits import Edit, Edits, EditSchedule, Interventions
from graybox.play.moment import Moment, Observation, RngState, restore_rng_state, rng_state_of
from graybox.play.policy import Decisions, Policy
from graybox.spaces.arrays import Action, Array, Legal, legal_rows
from graybox.trees.tree import Trace, Tree
from graybox.views.follow_player import shift_planes

_CERTAIN_LOG_ODDS = 40.0
"""These log-odds are so high that no random draw goes against them."""


def with_answers(tree: Tree, answers: Iterable[tuple[int, bool]]) -> Tree:
    """Return a copy of the tree whose given questions go right, or left, whatever it sees."""
    weights, bias, sharpness = tree.weights.copy(), tree.bias.copy(), tree.sharpness.copy()
    for node, goes_right in answers:
        weights[node], bias[node], sharpness[node] = 0, 1 if goes_right else -1, _CERTAIN_LOG_ODDS
    return replace(tree, weights=weights, bias=bias, sharpness=sharpness)


def erased_cells(cells: Iterable[int], observation: Observation) -> Array:
    """Return a mask of where cells of the screen lie in an observation, as (1, height, width)."""
    erased = np.zeros((1, *observation.array.shape[1:]), np.uint8)
    erased.flat[list(cells)] = 1
    return shift_planes(erased, observation.slide)


@dataclass(frozen=True)
class StepDecision:
    """A step decision holds what a policy saw and chose at one step, under a user's edits."""

    policy: Policy
    """The policy, with the mode and the forced answers that were in force."""
    interventions: Interventions
    seen: Array
    """The observation that the policy got, after any cells were erased or features held."""
    output: Decisions
    """The model's own decision, as a batch of one."""
    rng_state: RngState
    """The state of the policy's random generator after this step."""
    legal: Legal = None

    @property
    def choice(self) -> Action:
        return self.policy.env.action_space.unbatch(self.output.actions)[0]

    @property
    def action(self) -> Action:
        """The action that is played: the user's if there is a legal one, or else the model's."""
        if self.interventions.action is None or self.refuses_takeover:
            return self.choice
        return self.policy.env.action_space.unbatch(self._user_actions)[0]

    @property
    def refuses_takeover(self) -> bool:
        """Whether the user asks for an action that the mask forbids."""
        if self.interventions.action is None:
            return False
        space = self.policy.env.action_space
        return not space.allows(self._user_actions, legal_rows(self.legal, None))[0]

    @property
    def forbidden_choice(self) -> Action | None:
        """The action that a tree would have taken, if the mask has made it take another."""
        if self.legal is None or not isinstance(self.output, Trace):
            return None
        space = self.policy.env.action_space
        best = space.best(self.output.scores)
        return None if space.allows(best, self.legal[None])[0] else space.unbatch(best)[0]

    @property
    def _user_actions(self) -> Array:
        return self.policy.env.action_space.clip(np.array([self.interventions.action]))

    @property
    def path(self) -> list[int]:
        """The nodes from the root to a leaf. The list is empty for an oracle."""
        trace = self.output
        return trace.shape.path_to(int(trace.ends[0])) if isinstance(trace, Trace) else []


class EditedPolicy:
    """An edited policy applies a user's edits to a policy, each from its own step on."""

    def __init__(self, policy: Policy, edits: Edits = ()) -> None:
        for edit in edits:
            _check_edit(policy, edit)
        self.policy, self.schedule = policy, EditSchedule(edits)
        self._rng = np.random.default_rng()
        self._cached_policy = (Interventions(), policy)
        self._latest: tuple[Observation, StepDecision] | None = None

    def decide(self, moment: Moment) -> StepDecision:
        """Return the decision at a moment.

        The latest one is cached, because a moment that has just been shown is played next.
        """
        if self._latest is None or self._latest[0] is not moment.observation:
            self._latest = moment.observation, self._decision_at(moment)
        return self._latest[1]

    def _decision_at(self, moment: Moment) -> StepDecision:
        interventions = self.schedule.at(moment.step)
        policy = self._policy_under(interventions)
        seen = self._edited_observation(moment.observation, interventions)
        restore_rng_state(self._rng, moment.rng_state)
        decision = policy.decide(seen[None], [self._rng], legal_rows(moment.legal, None))
        return StepDecision(
            policy, interventions, seen, decision, rng_state_of(self._rng), moment.legal
        )

    def _policy_under(self, interventions: Interventions) -> Policy:
        wanted = Interventions(mode=interventions.mode, forced=interventions.forced)
        if wanted != self._cached_policy[0]:
            policy = self.policy.in_mode(wanted.mode) if wanted.mode else self.policy
            if isinstance(policy, Tree) and wanted.forced:
                policy = with_answers(policy, wanted.forced)
            self._cached_policy = (wanted, policy)
        return self._cached_policy[1]

    def _edited_observation(self, observation: Observation, interventions: Interventions) -> Array:
        seen = observation.array
        if interventions.held:
            seen = seen.copy()
            for feature, value in interventions.held:
                seen[feature] = value
        if interventions.erased and isinstance(self.policy, Tree):
            usual = np.rint(self.policy.centre).astype(np.uint8).reshape(seen.shape)
            seen = np.where(erased_cells(interventions.erased, observation), usual, seen)
        return seen


def _check_edit(policy: Policy, edit: Edit) -> None:
    tree = policy if isinstance(policy, Tree) else None
    if isinstance(edit.mode, str):
        policy.in_mode(edit.mode)
    counts = [
        ("question", [node for node, _ in edit.forced or ()], tree.shape.inner if tree else 0),
        ("cell", edit.erased or (), tree.view.cells if tree else 0),
        ("feature", [feature for feature, _ in edit.held or ()], len(tree.features) if tree else 0),
    ]
    faults = [
        f"names {what} {max(used)}, and this model has {count} to edit, counted from 0"
        for what, used, count in counts
        if used and max(used) >= count
    ]
    if isinstance(edit.action, int | tuple):
        faults += filter(None, [policy.env.action_space.edit_fault(edit.action)])
    if faults:
        raise GrayboxError(
            f"The edit at step {edit.step} {faults[0]}. Was it made for another model? "
            "Leave it out."
        )
