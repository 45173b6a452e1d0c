"""Import logged play as a dataset."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from graybox.envs.resolving import resolve_env
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.pipeline.default_names import as_name
from graybox.pipeline.importing.file_checks import checked_size
from graybox.pipeline.importing.options import ImportOptions, Tell, resolve_current_env
from graybox.prose import counted, some
from graybox.store.cards import DatasetCard, Provenance
from graybox.store.dataset_file import Contents, write_dataset
from graybox.store.entries import Entry
from graybox.store.logs.column_choices import ColumnChoices
from graybox.store.logs.column_roles import Roles, roles_of
from graybox.store.logs.log_to_dataset import Log, checked_log
from graybox.store.logs.readers.formats import log_name, read_table
from graybox.store.logs.role_table import as_text, role_table
from graybox.store.logs.table import SMALLER, LogTable
from graybox.store.profiles import Profile

Read = Callable[[ColumnChoices], LogTable]


def import_log(
    profile: Profile, path: Path, options: ImportOptions, name: str | None, tell: Tell
) -> Entry:
    name = name or as_name(log_name(path))
    return import_table(profile, reader_of(path), path.name, options, name, tell)


def reader_of(path: Path) -> Read:
    return partial(read_table, checked_size(path))


def import_table(
    profile: Profile, read: Read, origin: str, options: ImportOptions, name: str, tell: Tell
) -> Entry:
    """Store the table that `read` gives, and `tell` what each of its columns is taken for."""
    with within_memory(origin):
        log = log_of(roles_of(read(options.columns), options.columns), options)
        columns, env = role_table(log.roles), log.env

        def describe(contents: Contents) -> DatasetCard:
            roles = {column.name: column.role for column in columns}
            return DatasetCard(
                id=contents.id,
                env_record=env.record(),
                oracle=None,
                score_kind=env.action_space.plain_scores,
                steps=len(log.actions),
                episodes=len(contents.chunk_ids),
                returns=tuple(contents.returns),
                made=Provenance({"imported": origin, "columns": roles}),
            )

        entry = profile.add(
            "dataset", name, lambda at: write_dataset(at, log.recordings(), describe)
        )
    for message in (as_text(columns), *log.remarks, *summary_of(log)):
        tell(message)
    return entry


def log_of(roles: Roles, options: ImportOptions) -> Log:
    """Check the log against its environment, if it has one, and give it the user's names."""
    said: list[str] = []
    env = _env_of(roles.table, options, said.append)
    log = checked_log(roles, env and env.with_names(None, options.action_names), options.columns)
    named = log.env.with_names(options.feature_names, options.action_names)
    return replace(log, env=named, remarks=(*said, *log.remarks))


def summary_of(log: Log) -> list[str]:
    space, steps = log.env.action_space, counted(len(log.actions), "step", "steps")
    episodes = counted(len(log.bounds) - 1, "episode", "episodes")
    return [
        f"{steps} in {episodes}."
        if log.roles.episodes.are_known
        else f"{steps}, with no episodes.",
        f"Features: {some(log.env.observation_space.names, 30)}.",
        f"{space.title}: {some(space.names, 30)}.",
    ]


@contextmanager
def within_memory(origin: str) -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise GrayboxError(f"{origin} is too large for this machine's memory. {SMALLER}") from error


def _env_of(table: LogTable, options: ImportOptions, tell: Tell) -> EnvSpec | None:
    if options.statistics or options.frame_stack or options.frame_skip:
        tell("Warning: A log is read as it is, without --stats, --frame-stack or --frame-skip.")
    if options.env:
        return resolve_current_env(options.env, options.env_kwargs, tell, options.wrappers)
    # A log that is cut down to some of its features no longer fits the environment that it names.
    is_cut = any(role != "action" for _, role in options.columns.roles)
    if table.env_id and not is_cut:
        tell(f"The log says that it was played in {table.env_id}.")
        return resolve_env(table.env_id, options.env_kwargs, options.wrappers)
    if options.wrappers:
        raise GrayboxError("--wrapper needs an environment to wrap. Pass --env ID too.")
    return None
