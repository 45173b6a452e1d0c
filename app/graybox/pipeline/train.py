"""Train an oracle, and store it."""

import msgspec

from graybox.envs.spec import EnvSpec
from graybox.envs.views import FeatureView, View, named_view
from graybox.errors import GrayboxError, one_of
from graybox.oracles.device import choose_device
from graybox.oracles.importing.agent_file import read_agent
from graybox.oracles.recipes import recipe_for
from graybox.oracles.training import Trainer
from graybox.pipeline.naming import default_name
from graybox.progress import Progress
from graybox.settings.verbs import ALGORITHMS, TrainSettings
from graybox.store.cards import OracleCard, Provenance
from graybox.store.checkpoints import Checkpoint
from graybox.store.entries import Entry
from graybox.store.oracle_file import oracle_id, write_oracle
from graybox.store.profiles import Profile


def train(
    profile: Profile,
    env: EnvSpec,
    algo: str,
    steps: int,
    settings: TrainSettings,
    name: str | None,
    progress: Progress,
) -> Entry:
    """The same call goes on from its checkpoint, if an earlier one was stopped."""
    algorithm = one_of(algo, ALGORITHMS, "algorithm")
    device = choose_device(settings.device)
    recipe = recipe_for(env, algorithm, settings.preset)
    view: View
    cut = (settings.threshold, settings.threshold_level)
    if recipe.view:
        view = named_view(settings.view or recipe.view, env.id or "", *cut)
    elif settings.view or cut != (None, None):
        raise GrayboxError(
            f"Views are of Atari screens, and {env.id} has none. Leave --view and --threshold out."
        )
    else:
        view = FeatureView(len(env.features))
    profile.prepare(name)
    run = {"env": env.id, "algo": algorithm, "steps": steps, **msgspec.to_builtins(settings)}
    run |= {"env_kwargs": env.kwargs} if env.kwargs else {}
    checkpoint = Checkpoint(profile.folder, {**run, "device": None})

    with checkpoint.claimed():
        state = checkpoint.load()
        trainer = Trainer(env, view, algorithm, recipe, settings.seed, device)
        if state is not None:
            trainer.resume(state)
        trainer.train(steps, progress, lambda: checkpoint.save(trainer.state()))
        agent = trainer.finish()
        card = OracleCard(
            id=oracle_id(agent, env, trainer.view),
            env=env,
            view=trainer.view,
            algo=algorithm,
            acting=read_agent(agent).acting,
            steps=steps,
            made=Provenance(run),
        )
        name = name or default_name(env, algorithm, steps)
        return profile.add("oracle", name, lambda path: write_oracle(path, agent, card))
