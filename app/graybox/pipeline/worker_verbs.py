"""The verbs that make a model or a dataset, in the form in which a worker process runs them.

Each takes a profile, a `Progress` and stored files. The heavy libraries are imported only in the
process that runs the verb. The keys of a study's finished steps include these functions' names, so
the names must never change.
"""

from typing import Any

from graybox.envs.spec import EnvSpec
from graybox.fitters.fit_request import FitRequest
from graybox.pipeline.generate import generate
from graybox.pipeline.save_tree import save_tree
from graybox.progress import Progress
from graybox.settings.verbs import GenerateSettings, TrainSettings
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.profiles import Profile


def make_oracle(
    profile: Profile,
    progress: Progress,
    start: Entry | None,
    env: EnvSpec,
    algo: str,
    steps: int,
    settings: TrainSettings,
) -> Entry:
    from graybox.pipeline.train import train

    return train(profile, env, algo, steps, settings, None, progress, start)


def make_dataset(
    profile: Profile,
    progress: Progress,
    model: Entry,
    env: EnvSpec,
    steps: int,
    settings: GenerateSettings,
) -> Entry:
    policy = load_model(model).with_env(env)
    return generate(profile, policy, steps, settings, f"{model.name}_data_{steps}", progress)


def make_tree(
    profile: Profile,
    progress: Progress,
    dataset: Entry,
    oracle: Entry | None,
    tree_type: str,
    typed: dict[str, Any],
) -> Entry:
    from graybox.pipeline.distill import distill

    oracle_policy = load_model(oracle) if oracle else None
    tree = distill(dataset, oracle_policy, FitRequest(tree_type, typed), progress, profile.folder)
    return save_tree(profile, tree, None)
