"""The sentences that say how well a tree agrees with a dataset."""

from graybox.prose import counted
from graybox.spaces.actions import ActionSpace
from graybox.trees.lineage import Search


def held_out_sentence(search: Search, space: ActionSpace) -> str:
    held, verdict = search.held_out, search.verdict
    where = "On the last fifth of the steps, held out"
    if held and held.episodes:
        episodes = counted(held.episodes, "whole held-out episode", "whole held-out episodes")
        where = f"On {episodes} ({counted(held.steps, 'step', 'steps')})"
    return (
        f"{where}, it matches {verdict.fidelity:.1f} % {space.agreement_unit}. "
        f"Always {space.plain_guess} matches {verdict.random_score:.1f} %."
    )
