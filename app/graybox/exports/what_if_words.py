"""A figure of a what-if names the user's changes, so that nobody takes it for the tree's play."""

from collections.abc import Iterator

from graybox.play.edits import Edits, EditSchedule, Interventions
from graybox.prose import counted
from graybox.trees.interventions import StepDecision
from graybox.trees.tree import Tree
from graybox.trees.wording import ANSWERS


def what_if_words(tree: Tree, step: int, decision: StepDecision, edits: Edits) -> str:
    """Name the changes in force, and say if the game has had others. It is empty without any."""
    clauses = "; ".join(_in_force(tree, decision))
    sentences = [f"What if: {clauses}."] * bool(clauses)
    # Images and logged steps come as they are, whatever was decided before.
    since = _first_change(step, EditSchedule(edits)) if tree.env.can_play else None
    if since is not None:
        lead = "The game" if clauses else "What if: the game"
        sentences.append(f"{lead} was first changed at step {since:,}.")
    return " ".join(sentences)


def _first_change(step: int, schedule: EditSchedule) -> int | None:
    """Return the first earlier step with a change, unless that is only the game's mode."""
    usual = Interventions(mode=schedule.at(0).mode)
    earlier = (edit.step for edit in schedule.edits if edit.step < step)
    return next((at for at in earlier if schedule.at(at) != usual), None)


def _in_force(tree: Tree, decision: StepDecision) -> Iterator[str]:
    changes = decision.interventions
    if changes.action is not None and not decision.refuses_takeover:
        yield f"you play {tree.env.action_space.spell(decision.action)}"
    for node, goes_right in changes.forced:
        yield f"question {node + 1} must say {ANSWERS[goes_right]}"
    if changes.erased:
        yield f"the picture is erased in {counted(len(set(changes.erased)), 'cell', 'cells')}"
    yield from dict.fromkeys(_held(tree, dict(changes.held)))


def _held(tree: Tree, held: dict[int, float]) -> Iterator[str]:
    """An object that was dragged has all its features held, and a category all its flags."""
    kinds = tree.view.feature_kinds
    still_free = {kind for index, kind in enumerate(kinds) if index not in held}
    chosen = {tree.features[index].group for index, value in held.items() if value}
    for index, value in held.items():
        feature = tree.features[index]
        if kinds and kinds[index] not in still_free:
            yield f"{tree.view.kind_names[kinds[index]]} is moved"
        elif not feature.group:
            yield f"{feature.name} is held at {value:g} {feature.unit}".rstrip()
        elif value:
            yield f"{feature.group} is held at {feature.label}"
        elif feature.group not in chosen:
            yield f"{feature.group} is held not to be {feature.label}"
