"""Train an oracle, and store it."""

from typing import cast

import msgspec
from msgspec import UNSET, structs

from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError, one_of
from graybox.oracles.device import choose_device
from graybox.oracles.hyperparameters import check_planes, oracle_recipe
from graybox.oracles.importing.agent_file import read_agent, read_weights
from graybox.oracles.training import Trainer
from graybox.pipeline.default_names import default_name
from graybox.progress import Progress
from graybox.safe_zip import Archive
from graybox.settings.verbs import ALGORITHMS, MAX_SEED, TrainSettings
from graybox.store.cards import OracleCard, Provenance
from graybox.store.checkpoints import Checkpoint
from graybox.store.entries import Entry
from graybox.store.oracle_file import oracle_id, write_oracle
from graybox.store.profiles import Profile
from graybox.store.safe_files import reading
from graybox.views.named_views import StoredView, chosen_view


def train(
    profile: Profile,
    env: EnvSpec,
    algo: str,
    steps: int,
    settings: TrainSettings,
    name: str | None,
    progress: Progress,
    start: Entry | None = None,
) -> Entry:
    """Train an oracle and store it. A call that was stopped resumes from its checkpoint.

    With `start`, training begins from the weights of that stored oracle.
    """
    algorithm = one_of(algo, ALGORITHMS, "algorithm")
    device = choose_device(settings.device)
    recipe = oracle_recipe(env, algorithm, settings.preset)
    thresholding = (settings.threshold, settings.threshold_level)
    start_card = _checked_start_card(start, env, algorithm, settings) if start else None
    view = (
        start_card.view
        if start_card
        else chosen_view(env, settings.view or recipe.view, *thresholding)
    )
    check_planes(view, recipe)
    profile.prepare(name)
    run = {"env": env.id, "algo": algorithm, "steps": steps, **msgspec.to_builtins(settings)}
    run |= {"env_kwargs": env.kwargs} if env.kwargs else {}
    run |= {"wrappers": msgspec.to_builtins(env.wrappers)} if env.wrappers else {}
    run |= {"start": start_card.id} if start_card else {}
    earlier_steps = start_card.steps if start_card else 0
    checkpoint = Checkpoint(profile.folder, {**run, "device": None})

    with checkpoint.claimed():
        state = checkpoint.load()
        seed = (settings.seed + earlier_steps) % MAX_SEED
        trainer = Trainer(env, view, algorithm, recipe, seed, device)
        if state is not None:
            trainer.resume(state)
        elif start:
            path = start.again().path
            with reading(path), Archive(path) as archive:
                trainer.adopt(read_weights(archive))
        trainer.train(steps, progress, lambda: checkpoint.save(trainer.state()))
        agent = trainer.finish()
        card = OracleCard(
            id=oracle_id(agent, env, trainer.view),
            env_record=env.record(),
            view=cast(StoredView, trainer.view),
            algo=algorithm,
            acting=structs.replace(
                read_agent(agent).acting, obeys_masks=trainer.keeps_to_masks or UNSET
            ),
            steps=earlier_steps + steps,
            made=Provenance(run),
        )
        name = name or default_name(env, algorithm, card.steps)
        return profile.add("oracle", name, lambda target: write_oracle(target, agent, card))


def _checked_start_card(
    start: Entry, env: EnvSpec, algorithm: str, settings: TrainSettings
) -> OracleCard:
    """Return the card of the oracle that `--start` names, if this run can continue from it."""
    card, made = start.card, start.card.made.settings
    if not (isinstance(card, OracleCard) and card.env.domain == "atari" and "preset" in made):
        raise GrayboxError(
            f"--start takes an Atari oracle that `gray train` made, and {start.ref} is none. "
            "Name one, or leave --start out."
        )
    if (card.env.id, card.algo, made["preset"]) != (env.id, algorithm, settings.preset):
        raise GrayboxError(
            f"{start.ref} learnt {card.env.id} by {card.algo} with --preset {made['preset']}. "
            "Go on with the same, or leave --start out."
        )
    if settings.view or settings.threshold or settings.threshold_level is not None:
        raise GrayboxError(f"{start.ref} keeps its own view. Leave --view and --threshold out.")
    return card
