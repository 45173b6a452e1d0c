"""Train an oracle, and store it."""

import msgspec

from graybox.envs.engine import resolve_env
from graybox.envs.games import short_id
from graybox.envs.views import named_view
from graybox.errors import one_of
from graybox.oracles.device import choose_device
from graybox.oracles.recipes import recipe_for
from graybox.oracles.training import Trainer
from graybox.progress import Progress
from graybox.settings.verbs import ALGORITHMS, TrainSettings
from graybox.store.cards import OracleCard, Provenance
from graybox.store.checkpoints import Checkpoint
from graybox.store.entries import Entry
from graybox.store.oracle_file import oracle_id, write_oracle
from graybox.store.profiles import Profile


def train(
    profile: Profile,
    env_id: str,
    algo: str,
    steps: int,
    settings: TrainSettings,
    name: str | None,
    progress: Progress,
) -> Entry:
    """The same call goes on from its checkpoint, if an earlier one was stopped."""
    algorithm = one_of(algo, ALGORITHMS, "algorithm")
    env = resolve_env(env_id)
    device = choose_device(settings.device)
    profile.prepare(name)
    recipe = recipe_for(algorithm, settings.preset)
    view = named_view(settings.view or recipe.view, env.id)
    run = {"env": env.id, "algo": algorithm, "steps": steps, **msgspec.to_builtins(settings)}
    checkpoint = Checkpoint(profile.folder, {**run, "device": None})

    with checkpoint.claimed():
        state = checkpoint.load()
        trainer = Trainer(env, view, algorithm, recipe, settings.seed, device)
        if state is not None:
            trainer.resume(state)
        trainer.train(steps, progress, lambda: checkpoint.save(trainer.state()))
        agent = trainer.finish()
        card = OracleCard(
            id=oracle_id(agent),
            env=env,
            view=view,
            algo=algorithm,
            network=recipe.network,
            steps=steps,
            made=Provenance(run),
        )
        name = name or f"{short_id(env.id)}_{algorithm}_{steps}"
        return profile.add("oracle", name, lambda path: write_oracle(path, agent, card))
