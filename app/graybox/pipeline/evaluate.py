"""Score a stored model on whole games, or on test images."""

from collections.abc import Callable
from contextlib import suppress
from statistics import fmean
from typing import Any

from msgspec.structs import replace

from graybox import terminal
from graybox.analysis.classification import Classification, classify
from graybox.analysis.failures.game_records import GameRecord, records_of
from graybox.analysis.failures.info_rows import is_constant
from graybox.analysis.failures.report import KeyPair, key_pairs, with_failures
from graybox.analysis.scoring import Evaluation
from graybox.envs.images.spec import ImageSetSpec
from graybox.envs.resolving import env_for_model
from graybox.errors import GrayboxError
from graybox.pipeline.importing.images import images_of
from graybox.pipeline.importing.options import Tell
from graybox.pipeline.keep_result import keep_result
from graybox.pipeline.moment_links import with_links
from graybox.pipeline.own_oracle import can_stand_in, own_oracle
from graybox.play.policy import Policy
from graybox.progress import Progress
from graybox.settings.verbs import EvaluateSettings
from graybox.store.entries import Entry, Score
from graybox.store.image_dataset_file import read_images
from graybox.store.load_model import load_model
from graybox.store.storage import Storage
from graybox.trees.tree import Tree

_QUICK_STEPS = 20_000


def evaluate(
    storage: Storage,
    model: Entry,
    settings: EvaluateSettings,
    env_kwargs: dict[str, Any],
    progress: Progress,
    find: Callable[[Storage, str], Entry] = Storage.resolve,
    *,
    with_oracle: bool = True,
    tell: Tell = terminal.tell,
) -> Evaluation | Classification:
    """Score a model on whole games or, if it is a classifier, on test images.

    The score is saved in the notes of a model in one of the user's profiles, if it played in its
    own mode and environment. `find` looks up another set of images, which `settings.env` may name.
    """
    stored = load_model(model)
    policy = stored.in_mode(settings.mode or stored.mode)
    result: Evaluation | Classification
    if isinstance(policy.env, ImageSetSpec):
        env_for_model(policy.env, None, env_kwargs)  # This refuses arguments, as images take none.
        other = find(storage, settings.env) if settings.env else None
        dataset = images_of(storage, policy.env, other)
        test = read_images(dataset, "test")
        result = classify(policy, test.images, test.labels, settings.seed)
        score = Score.of_images(100 * result.accuracy, result.images, settings.seed, policy.mode)
        is_own_env = dataset.card.id == policy.env.dataset
    else:
        policy = policy.with_env(env_for_model(stored.env, settings.env, env_kwargs))
        result = evaluate_games(storage, policy, settings, progress, model, with_oracle=with_oracle)
        score = Score(result.mean, result.std, result.episodes, settings.seed, policy.mode)
        is_own_env = policy.env == stored.env
    if is_own_env and policy.mode == stored.mode:
        keep_result(storage, model, tell, score=score)
    return result


def evaluate_games(
    storage: Storage,
    policy: Policy,
    settings: EvaluateSettings,
    progress: Progress,
    entry: Entry | None = None,
    *,
    with_oracle: bool = True,
) -> Evaluation:
    """Score any policy, and find where it fails. `entry` is its file, if that is known."""
    seeds = range(settings.seed, settings.seed + settings.episodes)
    games = records_of(policy, seeds, progress, "Playing")
    result = Evaluation.of(policy, settings.seed, [game.score for game in games])
    pairs = key_pairs(games, None)
    if (
        with_oracle
        and isinstance(policy, Tree)
        and _is_worth_comparing(policy, games, pairs)
        and (oracle_games := _oracle_games(storage, policy, entry, seeds, progress))
    ):
        pairs = key_pairs(games, oracle_games)
        result = replace(result, oracle_mean=fmean(game.score for game in oracle_games))
    result = with_failures(result, policy, games, pairs)
    return with_links(
        result, policy, storage.locate(entry) if entry else storage.find_by_id(policy.id)
    )


def _is_worth_comparing(tree: Tree, games: list[GameRecord], pairs: list[KeyPair]) -> bool:
    """Tell whether `info` pays for the oracle's games. If they take long, it must hold events."""
    if any(own.role or own.is_rare for own, _ in pairs):
        return True
    steps = sum(game.steps for game in games)
    is_quick = not tree.env.budget.uses_workers and steps <= _QUICK_STEPS * tree.env.pace
    # A flag that the tree never raised may be one that its oracle does raise.
    return is_quick and not all(is_constant([own]) and own.figures.high for own, _ in pairs)


def _oracle_games(
    storage: Storage, tree: Tree, near: Entry | None, seeds: range, progress: Progress
) -> list[GameRecord] | None:
    # An oracle that cannot be opened or played must not cost the tree its score.
    with suppress(GrayboxError):
        if (oracle := own_oracle(storage, tree, near)) and can_stand_in(oracle, tree):
            return records_of(oracle.with_env(tree.env), seeds, progress, "Playing its oracle")
    return None
