"""The commands that make something: train, generate and distill."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graybox.cli.arguments import Json, Name, StorageFolder, open_storage, parse_steps, wrong_count
from graybox.cli.flags import flags_of
from graybox.cli.output import print_json, progress_bars, suggest, tell
from graybox.settings.args_file import read_args_file
from graybox.settings.fields import parse_settings
from graybox.settings.verbs import TREE_TYPES, DistillSettings, GenerateSettings, TrainSettings

if TYPE_CHECKING:
    from graybox.store.entries import Entry
    from graybox.store.storage import Storage

app = typer.Typer()

_PANEL = "Make"
_TRAIN = "[PROFILE] ENV ALGO STEPS"
_GENERATE = "[PROFILE] [ENV] [ALGO] MODEL STEPS"
_DISTILL = "[PROFILE] DATASET TYPE [ARGS_FILE]"


@app.command(rich_help_panel=_PANEL)
@flags_of(TrainSettings)
def train(
    words: Annotated[list[str], typer.Argument(metavar=_TRAIN, help="ALGO is DQN, A2C or PPO.")],
    name: Name = None,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Train an oracle. After Ctrl-C, the same command goes on where it stopped."""
    if len(words) not in (3, 4):
        raise wrong_count(_TRAIN, "gray train ALE/Pong-v5 PPO 2M")
    env, algo, steps = words[-3], words[-2], parse_steps(words[-1])
    settings = parse_settings(TrainSettings, flags)
    store = open_storage(storage)
    profile = store.profile(words[0] if len(words) == 4 else None)

    from graybox.pipeline.train import train

    try:
        with progress_bars() as progress:
            oracle = train(profile, env, algo, steps, settings, name, progress)
    except KeyboardInterrupt:
        tell("Stopped. Run the same command again to go on from here.")
        raise
    _announce(store, oracle, json)
    suggest("generate", oracle.ref, "100000", storage=storage)


@app.command(rich_help_panel=_PANEL)
@flags_of(GenerateSettings)
def generate(
    words: Annotated[
        list[str], typer.Argument(metavar=_GENERATE, help="The model knows its ENV and ALGO.")
    ],
    name: Name = None,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Record a model's play as a dataset."""
    if not 2 <= len(words) <= 5:
        raise wrong_count(_GENERATE, "gray generate Pong-v5_PPO_2000000 100000")
    steps, settings = parse_steps(words[-1]), parse_settings(GenerateSettings, flags)
    store = open_storage(storage)
    profile_name, env, algo = _leading_words(words[:-2], [p.name for p in store.profiles()])
    profile = store.profile(profile_name)
    model = store.resolve(words[-2], profile)

    from graybox.pipeline.generate import generate

    with progress_bars() as progress:
        dataset = generate(profile, model, steps, settings, name, progress, env_id=env, algo=algo)
    _announce(store, dataset, json)
    suggest("distill", dataset.ref, "sdt", storage=storage)


@app.command(rich_help_panel=_PANEL)
@flags_of(DistillSettings)
def distill(
    words: Annotated[
        list[str],
        typer.Argument(metavar=_DISTILL, help="TYPE is sdt. ARGS_FILE holds settings, as TOML."),
    ],
    name: Name = None,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Fit a tree to a dataset."""
    if not 2 <= len(words) <= 4:
        raise wrong_count(_DISTILL, "gray distill Pong-v5_PPO_2000000_data_100000 sdt")
    ends_with_file = words[1].lower() in TREE_TYPES or words[-1].lower().endswith(".toml")
    has_profile = len(words) == 4 or (
        len(words) == 3 and (words[2].lower() in TREE_TYPES or not ends_with_file)
    )
    ref, tree_type, *files = words[has_profile:]
    from_files = [read_args_file(Path(file), tree_type.lower()) for file in files]
    settings = parse_settings(DistillSettings, *from_files, flags)
    store = open_storage(storage)
    profile = store.profile(words[0] if has_profile else None)
    dataset = store.resolve(ref, profile)

    from graybox.pipeline.distill import distill

    with progress_bars() as progress:
        tree = distill(store, profile, dataset, tree_type, settings, name, progress)
    _announce(store, tree, json)
    suggest("evaluate", tree.ref, storage=storage)


def _leading_words(words: list[str], profiles: list[str]) -> tuple[str | None, ...]:
    """PROFILE, ENV and ALGO. One word is PROFILE and two are ENV ALGO, unless an id shows."""
    ids = [re.search(r"-v\d+$", word, re.I) and word not in profiles for word in words]
    match words:
        case [word]:
            return (None, word, None) if ids[0] else (word, None, None)
        case [first, second]:
            return (first, second, None) if ids[1] else (None, first, second)
    return tuple(words) or (None, None, None)


def _announce(storage: "Storage", entry: "Entry", json: bool) -> None:
    from graybox.pipeline.registry import summarise

    if json:
        print_json(summarise(storage, entry))
    else:
        typer.echo(f"Saved {entry.ref} ({entry.path})")
