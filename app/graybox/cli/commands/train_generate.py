"""The commands that make something: train, generate and distill."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from graybox.cli.arguments import (
    ActionNames,
    EnvKwargs,
    FeatureNames,
    Json,
    Modules,
    Name,
    StorageFolder,
    open_storage,
    parse_env_kwargs,
    split_names,
    typed_env,
    wrong_count,
)
from graybox.cli.output import announce, suggest
from graybox.cli.settings_flags import flags_of
from graybox.settings.fields import parse_settings
from graybox.settings.step_counts import parse_steps
from graybox.settings.toml_file import read_args_file
from graybox.settings.verbs import (
    TEACHER,
    TREE_TYPES,
    DistillSettings,
    GenerateSettings,
    TrainSettings,
)
from graybox.terminal import progress_bars, tell

app = typer.Typer()

_TRAIN = "[PROFILE] ENV ALGO STEPS"
_GENERATE = "[PROFILE] [ENV] [ALGO] MODEL STEPS"
_DISTILL = "[PROFILE] DATASET TYPE [ARGS_FILE]"


@app.command()
@flags_of(TrainSettings)
def train(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar=_TRAIN,
            help="ALGO is DQN, A2C or PPO. With CNN, ENV is a set of images.",
        ),
    ],
    env_kwargs: EnvKwargs = None,
    feature_names: FeatureNames = None,
    action_names: ActionNames = None,
    name: Name = None,
    modules: Modules = None,
    storage: StorageFolder = None,
    json: Json = False,
    **flags: Any,
) -> None:
    """Train an oracle. After Ctrl-C, the same command resumes."""
    if len(words) not in (3, 4):
        raise wrong_count(_TRAIN, "gray train ALE/Pong-v5 PPO 2M")
    env_id, algo, steps = words[-3], words[-2], parse_steps(words[-1])
    settings = parse_settings(TrainSettings, flags)
    store = open_storage(storage)
    profile = store.profile(words[0] if len(words) == 4 else None)

    if algo.upper() == TEACHER:
        from graybox.pipeline.train_teacher import train_on_images

        images = store.resolve(env_id, profile)
        with progress_bars() as progress:
            teacher = train_on_images(profile, images, steps, settings, name, progress)
        announce(store, teacher, json)
        suggest("distill", images.ref, "sdt", "--teacher", teacher.ref, storage=storage)
        return

    from graybox.envs.resolving import resolve_env, with_names

    env = resolve_env(typed_env(env_id), parse_env_kwargs(env_kwargs))
    env = with_names(env, split_names(feature_names), split_names(action_names))

    from graybox.pipeline.train import train

    start = store.resolve(settings.start, profile) if settings.start else None
    try:
        with progress_bars() as progress:
            oracle = train(profile, env, algo, steps, settings, name, progress, start)
    except KeyboardInterrupt:
        tell("Stopped. Run the same command again to go on from here.")
        raise
    announce(store, oracle, json)
    next_step = ["generate", oracle.ref, "100000"] if env.is_atari else ["explain", oracle.ref]
    suggest(*next_step, storage=storage, modules=modules)


@app.command()
@flags_of(GenerateSettings)
def generate(
    words: Annotated[
        list[str], typer.Argument(metavar=_GENERATE, help="The model knows its ENV and ALGO.")
    ],
    env_kwargs: EnvKwargs = None,
    name: Name = None,
    modules: Modules = None,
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

    from graybox.envs.resolving import moved_to
    from graybox.pipeline.generate import check_algorithm, generate
    from graybox.store.load_model import load_model

    if algo is not None:
        check_algorithm(model, algo)
    policy = load_model(model)
    policy = policy.with_env(
        moved_to(policy.env, env and typed_env(env), parse_env_kwargs(env_kwargs))
    )
    profile.check_free(name)
    with progress_bars() as progress:
        dataset = generate(
            profile, policy, steps, settings, name or f"{model.name}_data_{steps}", progress
        )
    announce(store, dataset, json)
    suggest(
        "distill",
        dataset.ref,
        "ant" if policy.env.is_atari else "oblique",
        storage=storage,
        modules=modules,
    )


@app.command()
@flags_of(DistillSettings)
def distill(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar=_DISTILL, help="TYPE is sdt, ant, cart or oblique. ARGS_FILE is TOML."
        ),
    ],
    name: Name = None,
    modules: Modules = None,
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

    from graybox.pipeline.distill import distill, oracle_of
    from graybox.pipeline.save_tree import save_tree

    oracle = oracle_of(store, dataset, settings)
    profile.prepare(name)
    with progress_bars() as progress:
        fitted = distill(dataset, oracle, tree_type, settings, progress, profile.folder)
    tree = save_tree(profile, fitted, name)
    if (accuracy := fitted.lineage.validation_accuracy) is not None:
        tell(f"It reads {100 * accuracy:.2f} % of the validation images right, mode {fitted.mode}.")
    announce(store, tree, json)
    can_be_scored = fitted.env.id or fitted.env.images
    suggest("evaluate" if can_be_scored else "export", tree.ref, storage=storage, modules=modules)


def _leading_words(words: list[str], profiles: list[str]) -> tuple[str | None, ...]:
    """PROFILE, ENV and ALGO. One word is PROFILE and two are ENV ALGO, unless an id shows."""
    ids = [re.search(r"-v\d+$", word, re.I) and word not in profiles for word in words]
    match words:
        case [word]:
            return (None, word, None) if ids[0] else (word, None, None)
        case [first, second]:
            return (first, second, None) if ids[1] else (None, first, second)
    return tuple(words) or (None, None, None)
