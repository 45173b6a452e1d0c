"""Import logged play as a dataset."""

from pathlib import Path

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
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
    given_env = _given_env(options, tell)
    env, recordings = as_dataset(
        log, given_env and given_env.with_names(None, options.action_names), tell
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


def _given_env(options: ImportOptions, tell: Tell) -> EnvSpec | None:
    if options.statistics or options.frame_stack or options.frame_skip:
        tell("Warning: A log is read as it is, without --stats, --frame-stack or --frame-skip.")
    if options.env:
        return resolve_current_env(options.env, options.env_kwargs, tell, options.wrappers)
    if options.wrappers:
        raise GrayboxError("--wrapper needs an environment to wrap. Pass --env ID too.")
    return None
