"""Compare two models of one environment: their scores, and where their moves differ."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graybox.analysis.audit.confidence_intervals import estimate
from graybox.analysis.comparison_play import (
    AskedGame,
    AskedSteps,
    ModelPair,
    contrasts_in,
    disagreement_of,
)
from graybox.analysis.comparison_result import ComparedModel, ControlGap, ModelComparison
from graybox.envs.user_builders import Builder
from graybox.pipeline.comparing.disagreement_tree import disagreement_tree
from graybox.pipeline.comparing.one_game import named_views, shared_env
from graybox.play.policy import Policy
from graybox.progress import Progress
from graybox.settings.comparing import CompareSettings
from graybox.spaces.actions import ActionSpace

_NO_PATTERN = "No question tells their disagreements from their agreements in other games."


def compare(
    models: Sequence[Policy],
    refs: Sequence[str],
    settings: CompareSettings,
    progress: Progress,
    env: str | Builder | None = None,
    env_kwargs: dict[str, Any] | None = None,
) -> ModelComparison:
    """Let A and B play the same seeds, and ask both for their best move at each step of each."""
    game, notes = shared_env(models[0], models[1], env, env_kwargs)
    a, b = (model.with_env(game) for model in models)
    notes += [
        f"{letter} draws its moves at random. Those compared are its moves in mode {own.best_mode}."
        for letter, own in zip("AB", (a, b), strict=True)
        if own.mode != own.best_mode
    ]
    views, why_no_tree = named_views([a, b], game)
    pair = ModelPair(a, b, views, settings.tolerance)
    episodes = settings.episodes or game.budget.final_episodes
    seeds = range(settings.seed, settings.seed + episodes)
    of_a = pair.games_of(a, seeds, progress, "A plays")
    of_b = pair.games_of(b, seeds, progress, "B plays")

    by_seed = list(zip(of_a, of_b, strict=True))
    samples = [AskedSteps.joined([game.sample for game in games]) for games in by_seed]
    steps, tree = AskedSteps.joined(samples), None
    if steps.differ.all() or not steps.differ.any():
        why_no_tree = f"They {'always' if steps.differ.any() else 'never'} disagree."
    elif views:
        tree = disagreement_tree(pair, samples, settings.max_leaves)
        why_no_tree = None if tree else _NO_PATTERN
    return ModelComparison(
        game.id,
        settings.seed,
        episodes,
        _summary(refs[0], a, of_a),
        _summary(refs[1], b, of_b),
        estimate([first.score - second.score for first, second in by_seed]),
        disagreement_of(by_seed),
        contrasts_in(steps, game.action_space, settings.tolerance),
        settings.tolerance,
        _gaps(game.action_space, [*of_a, *of_b]),
        tree,
        why_no_tree,
        notes,
    )


def _summary(ref: str, model: Policy, games: Sequence[AskedGame]) -> ComparedModel:
    returns, steps = [game.score for game in games], sum(game.length for game in games)
    own_play = disagreement_of([[game] for game in games])
    return ComparedModel(ref, model.mode, estimate(returns), returns, steps, own_play)


def _gaps(space: ActionSpace, games: Sequence[AskedGame]) -> list[ControlGap]:
    means = np.sum([game.gap_sums for game in games], axis=0) / sum(game.length for game in games)
    largest = np.max([game.largest_gaps for game in games], axis=0)
    return list(map(ControlGap, space.names, means.tolist(), largest.tolist()))
