"""Record a model's play, and store it as a dataset."""

from collections.abc import Iterator
from itertools import islice

import msgspec

from graybox.envs.starts import Purpose, training_starts
from graybox.errors import GrayboxError, one_of
from graybox.play.recording import record
from graybox.play.rollout import EMULATORS, Move, play
from graybox.progress import Progress
from graybox.settings.verbs import ALGORITHMS, GenerateSettings
from graybox.store.cards import DatasetCard, OracleCard, Provenance
from graybox.store.dataset_file import Contents, write_dataset
from graybox.store.entries import Entry
from graybox.store.models import load_model
from graybox.store.profiles import Profile

# A short recording takes fewer emulators, or it would hold only the openings of games.
_STEPS_PER_EMULATOR = 1_000


def generate(
    profile: Profile,
    model: Entry,
    steps: int,
    settings: GenerateSettings,
    name: str | None,
    progress: Progress,
    *,
    env_id: str | None = None,
    algo: str | None = None,
) -> Entry:
    """`env_id` and `algo`, when given, must suit the model."""
    if algo is not None:
        _check_algorithm(model, one_of(algo, ALGORITHMS, "algorithm"))
    policy = load_model(model)
    own_mode = "sampled" if isinstance(model.card, OracleCard) else policy.mode
    policy = policy.in_mode(settings.mode or own_mode).on_env(env_id or policy.env.id)
    profile.prepare(name)

    def moves() -> Iterator[Move]:
        starts = training_starts(settings.seed, Purpose.RECORDING)
        emulators = min(EMULATORS, 1 + steps // _STEPS_PER_EMULATOR)
        for done, move in enumerate(islice(play(policy, starts, emulators=emulators), steps), 1):
            yield move
            progress("Recording", done, steps)

    def describe(contents: Contents) -> DatasetCard:
        return DatasetCard(
            id=contents.id,
            env=policy.env,
            oracle=model.card.id,
            score_kind=policy.score_kind,
            steps=steps,
            episodes=len(contents.chunk_ids),
            returns=tuple(contents.returns),
            made=Provenance({**msgspec.to_builtins(settings), "steps": steps, "mode": policy.mode}),
        )

    return profile.add(
        "dataset",
        name or f"{model.name}_data_{steps}",
        lambda path: write_dataset(path, record(moves()), describe),
    )


def _check_algorithm(model: Entry, algo: str) -> None:
    card = model.card
    if not isinstance(card, OracleCard) or card.algo != algo:
        raise GrayboxError(
            f"{model.ref} was not trained with {algo}. Leave ENV and ALGO out: it knows them."
        )
