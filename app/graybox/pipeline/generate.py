"""Record a policy's play, and store it as a dataset."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import cast

import msgspec

from graybox.envs.episode_starts import Purpose, training_starts
from graybox.errors import GrayboxError, one_of
from graybox.play.parallel import LANES, interleave
from graybox.play.policy import Policy
from graybox.play.recording import Recorders, Recording
from graybox.play.rollout import PARALLEL_GAMES, play
from graybox.progress import Progress
from graybox.settings.verbs import ALGORITHMS, GenerateSettings
from graybox.store.cards import DatasetCard, OracleCard, Provenance
from graybox.store.dataset_file import Contents, write_dataset
from graybox.store.entries import Entry
from graybox.store.profiles import Profile
from graybox.trees.tree import Tree
from graybox.views.feature_view import FeatureView

# A short recording uses fewer emulators, or it would hold only the openings of games.
_STEPS_PER_EMULATOR = 1_000
_WORTH_A_WORKER = 20_000
_STEPS_PER_REPORT = 500


def generate(
    profile: Profile,
    policy: Policy,
    steps: int,
    settings: GenerateSettings,
    name: str,
    progress: Progress,
) -> Entry:
    env, view = policy.env, policy.view
    explores = env.starts_alike and not isinstance(policy, Tree) and policy.score_kind != "choice"
    policy = policy.in_mode(settings.mode or ("sampled" if explores else policy.mode))

    job_count = LANES if env.budget.uses_workers and steps >= _WORTH_A_WORKER else 1
    jobs = [
        partial(_record_share, policy, steps, settings.seed, job_index, job_count)
        for job_index in range(job_count)
    ]

    def recordings() -> Iterator[Recording]:
        done = 0
        for item in interleave(jobs, apart=policy.portable):
            if isinstance(item, Recording):
                yield item
            else:
                done += item
                progress("Recording", done, steps)

    def describe(contents: Contents) -> DatasetCard:
        return DatasetCard(
            id=contents.id,
            env_record=env.record(),
            oracle=policy.id,
            score_kind=policy.score_kind,
            steps=steps,
            episodes=len(contents.chunk_ids),
            returns=tuple(contents.returns),
            tree_view=cast(FeatureView | None, view.undecoded().required_tree_view()),
            made=Provenance({**msgspec.to_builtins(settings), "steps": steps, "mode": policy.mode}),
        )

    return profile.add("dataset", name, lambda path: write_dataset(path, recordings(), describe))


def _record_share(
    policy: Policy, steps: int, seed: int, job_index: int, job_count: int
) -> Iterator[Recording | int]:
    """Play one job's share of the steps, and yield its episodes.

    Between the episodes it yields integers, for the progress bar: how many more steps it has
    played.
    """
    share, recorders = len(range(job_index, steps, job_count)), Recorders(policy.env)
    starts = training_starts(seed, Purpose.RECORDING, scrambled=policy.env.starts_alike)
    emulators = min(PARALLEL_GAMES, 1 + share // _STEPS_PER_EMULATOR)
    moves = play(policy, islice(starts, job_index, None, job_count), emulators=emulators)
    for first in range(0, share, _STEPS_PER_REPORT):
        count = min(_STEPS_PER_REPORT, share - first)
        yield from filter(None, map(recorders.add, islice(moves, count)))
        yield count
    yield from recorders.unfinished()


def check_algorithm(model: Entry, algo: str) -> None:
    """Refuse an ALGO argument that is not the algorithm that trained the model."""
    trained_with = model.card.algo if isinstance(model.card, OracleCard) else None
    algo = one_of(algo, dict.fromkeys(filter(None, [*ALGORITHMS, trained_with])), "algorithm")
    if algo != trained_with:
        raise GrayboxError(
            f"{model.ref} was not trained with {algo}. Leave ENV and ALGO out: it knows them."
        )
