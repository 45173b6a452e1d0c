"""Import logged play as a dataset."""

from pathlib import Path

from graybox.pipeline.default_names import as_name
from graybox.pipeline.importing.options import ImportOptions, Tell, resolve_current_env
from graybox.store.cards import DatasetCard, Provenance
from graybox.store.dataset_file import Contents, write_dataset
from graybox.store.entries import Entry
from graybox.store.logs.csv_reader import read_csv
from graybox.store.logs.log_to_dataset import as_dataset
from graybox.store.logs.npz_reader import read_npz
from graybox.store.profiles import Profile


def import_log(
    profile: Profile, path: Path, options: ImportOptions, name: str | None, tell: Tell
) -> Entry:
    log = read_npz(path) if path.suffix.lower() == ".npz" else read_csv(path)
    given_env = resolve_current_env(options.env, options.env_kwargs, tell) if options.env else None
    env, recordings = as_dataset(
        log, given_env and given_env.with_names(None, options.action_names)
    )
    env = env.with_names(options.feature_names, options.action_names)
    if log.left_out:
        tell(f"Left out, because they hold no numbers: {', '.join(log.left_out)}.")
    tell(f"Features: {', '.join(env.observation_space.names)}.")
    tell(f"{env.action_space.title}: {', '.join(env.action_space.names)}.")

    def describe(contents: Contents) -> DatasetCard:
        return DatasetCard(
            id=contents.id,
            env_record=env.record(),
            oracle=None,
            score_kind=env.action_space.plain_scores,
            steps=len(log.actions),
            episodes=len(contents.chunk_ids),
            returns=tuple(contents.returns),
            made=Provenance({"imported": path.name}),
        )

    name = name or as_name(path.stem)
    return profile.add("dataset", name, lambda target: write_dataset(target, recordings, describe))
