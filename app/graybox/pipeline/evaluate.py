"""Score a stored model on whole games."""

from typing import Any

from msgspec.structs import replace

from graybox.analysis.scoring import Evaluation, score_games
from graybox.envs.catalogue import moved_to
from graybox.progress import Progress
from graybox.settings.verbs import EvaluateSettings
from graybox.store.entries import Entry, Score
from graybox.store.models import load_model
from graybox.store.profiles import GALLERY


def evaluate(
    model: Entry, settings: EvaluateSettings, env_kwargs: dict[str, Any], progress: Progress
) -> Evaluation:
    """The score is noted beside a model of the user's, when it plays its own mode and environment.

    A score from more games is never replaced by one from fewer.
    """
    stored = load_model(model)
    policy = stored.in_mode(settings.mode or stored.mode).with_env(
        moved_to(stored.env, settings.env, env_kwargs)
    )
    notes = model.notes()
    result = score_games(policy, settings.episodes, settings.seed, progress)
    as_stored = (policy.mode, policy.env) == (stored.mode, stored.env)
    outdone = notes.score is not None and notes.score.episodes > result.episodes
    if as_stored and not outdone and model.profile not in (None, GALLERY):
        score = Score(result.mean, result.std, result.episodes, result.seed, result.mode)
        model.write_notes(replace(notes, score=score))
    return result
