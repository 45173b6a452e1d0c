"""The commands that make what a tree learns from: train and generate."""

import re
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
    typed_env,
    wrong_count,
)
from graybox.cli.output import announce, suggest
from graybox.cli.settings_flags import flags_of
from graybox.pipeline.importing.typed_options import parse_env_kwargs, split_names
from graybox.settings.fields import parse_settings
from graybox.settings.step_counts import parse_steps
from graybox.settings.verbs import TEACHER, GenerateSettings, TrainSettings
from graybox.terminal import progress_bars, tell

app = typer.Typer()

_TRAIN_USAGE = "[PROFILE] ENV ALGO STEPS"
_GENERATE_USAGE = "[PROFILE] [ENV] [ALGO] MODEL STEPS"


@app.command()
@flags_of(TrainSettings)
def train(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar=_TRAIN_USAGE,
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
        raise wrong_count(_TRAIN_USAGE, "gray train ALE/Pong-v5 PPO 2M")
    env_id, algo, steps = words[-3], words[-2], parse_steps(words[-1])
    settings = parse_settings(TrainSettings, flags)
    store = open_storage(storage)
    profile = store.profile(words[0] if len(words) == 4 else None)

    from graybox.pipeline.next_steps import after_training, distill_command

    if algo.upper() == TEACHER:
        from graybox.pipeline.train_teacher import train_on_images

        images = store.resolve(env_id, profile)
        with progress_bars() as progress:
            teacher = train_on_images(profile, images, steps, settings, name, progress)
        announce(store, teacher, json)
        suggest(*distill_command(images), "--teacher", teacher.ref, storage=storage)
        return

    from graybox.envs.resolving import resolve_env

    env = resolve_env(typed_env(env_id), parse_env_kwargs(env_kwargs))
    env = env.with_names(split_names(feature_names), split_names(action_names))

    from graybox.oracles.hyperparameters import mask_notice
    from graybox.pipeline.train import train

    if notice := mask_notice(env, algo):
        tell(notice)
    start = store.resolve(settings.start, profile) if settings.start else None
    try:
        with progress_bars() as progress:
            oracle = train(profile, env, algo, steps, settings, name, progress, start)
    except KeyboardInterrupt:
        tell("Stopped. Run the same command again to go on from here.")
        raise
    announce(store, oracle, json)
    suggest(*after_training(oracle), storage=storage, modules=modules)


@app.command()
@flags_of(GenerateSettings)
def generate(
    words: Annotated[
        list[str], typer.Argument(metavar=_GENERATE_USAGE, help="The model knows its ENV and ALGO.")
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
        raise wrong_count(_GENERATE_USAGE, "gray generate Pong-v5_PPO_2000000 100000")
    steps, settings = parse_steps(words[-1]), parse_settings(GenerateSettings, flags)
    store = open_storage(storage)
    profile_name, env, algo = _leading_words(words[:-2], [p.name for p in store.profiles()])
    profile = store.profile(profile_name)
    model = store.resolve(words[-2], profile)

    from graybox.envs.resolving import env_for_model
    from graybox.pipeline.generate import check_algorithm, generate
    from graybox.pipeline.next_steps import distill_command
    from graybox.store.load_model import load_model

    if algo is not None:
        check_algorithm(model, algo)
    policy = load_model(model)
    policy = policy.with_env(
        env_for_model(policy.env, env and typed_env(env), parse_env_kwargs(env_kwargs))
    )
    profile.check_free(name)
    with progress_bars() as progress:
        dataset = generate(
            profile, policy, steps, settings, name or f"{model.name}_data_{steps}", progress
        )
    announce(store, dataset, json)
    suggest(
        *distill_command(dataset),
        storage=storage,
        modules=modules,
    )


def _leading_words(words: list[str], profiles: list[str]) -> tuple[str | None, ...]:
    """Return PROFILE, ENV and ALGO from the optional words before MODEL.

    One word is PROFILE, unless it looks like an environment id. Two words are ENV and ALGO, unless
    the second looks like an id: then they are PROFILE and ENV.
    """
    is_env_id = [re.search(r"-v\d+$", word, re.I) and word not in profiles for word in words]
    match words:
        case [word]:
            return (None, word, None) if is_env_id[0] else (word, None, None)
        case [first, second]:
            return (first, second, None) if is_env_id[1] else (None, first, second)
    return tuple(words) or (None, None, None)
