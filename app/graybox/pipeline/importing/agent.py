"""Import a Stable-Baselines3 agent, and check that it plays as its file says."""

from contextlib import suppress
from pathlib import Path

import gymnasium as gym
import numpy as np
from msgspec import UNSET, structs

from graybox.analysis.enough_games import enough_games
from graybox.analysis.relative_score import has_gain
from graybox.analysis.scoring import Evaluation, score_games
from graybox.envs.gym_ids import short_id, unversioned
from graybox.envs.record import WrapperRecord
from graybox.errors import GrayboxError
from graybox.oracles.actor_inputs import is_whole_view
from graybox.oracles.actor_network import build_actor
from graybox.oracles.importing import rl_zoo
from graybox.oracles.importing.agent_file import AgentFile, read_agent
from graybox.oracles.importing.env_guessing import id_by_spaces, id_in_name
from graybox.oracles.importing.env_matching import match_agent
from graybox.oracles.importing.training_setup import Match, TrainingSetup, class_of
from graybox.oracles.network_oracle import NetworkOracle
from graybox.pipeline.default_names import default_name
from graybox.pipeline.importing.file_checks import NO_AGENT, agent_at
from graybox.pipeline.importing.options import ImportOptions, Tell, current_id
from graybox.pipeline.importing.statistics_search import apply_statistics
from graybox.play.policy import Policy
from graybox.play.random_policy import RandomPolicy
from graybox.progress import no_progress
from graybox.store.cards import OracleCard, Provenance
from graybox.store.entries import Entry
from graybox.store.oracle_file import oracle_id, write_oracle
from graybox.store.profiles import Profile
from graybox.store.safe_files import reading
from graybox.trees.audit_result import score_places, spell_score

_EFFORT, _RECORDED_GAMES = 0.05, 100
_FAR_BELOW = 0.6
"""An agent that keeps less than this share of its recorded gain over random play gets a warning."""


def import_agent(
    profile: Profile, path: Path, options: ImportOptions, name: str | None, tell: Tell
) -> Entry:
    """Store an agent as an oracle, and warn if it scores far less than its file records.

    If no name is given and the profile holds the agent already, return that entry instead.
    """
    path = agent_at(path)
    agent = _read_agent_file(path)
    config = rl_zoo.config_beside(path)
    run = rl_zoo.read_run(config) if config else rl_zoo.ZooRun()
    stated = run.env_id or id_in_name(path)
    setup = _training_setup(agent, run, stated, options, tell)
    # A refusal should stand alone, so remarks wait until the agent fits.
    remarks: list[str] = []
    plain = match_agent(setup, remarks.append)
    match = apply_statistics(plain, path, agent.last, run, options.statistics, remarks.append)
    _check_bounds(match, agent, setup, options, remarks.append)
    env, view = match.env.with_names(options.feature_names, options.action_names), match.view
    inputs = UNSET if is_whole_view(match.inputs, view.shape) else match.inputs
    acting = structs.replace(agent.acting, inputs=inputs)
    with reading(path):
        build = agent.custom.build if agent.custom else build_actor
        oracle = NetworkOracle(env, view, acting, agent.weights, build)
    if match.samples and acting.output == "logits":
        oracle = oracle.in_mode("sampled")
    for remark in remarks:
        tell(remark)
    may_lack_statistics = match is plain and agent.last.was_normalised is not False
    cause = _likely_cause(match, stated, may_lack_statistics)
    if agent.recorded_return is not None:
        _check_score(oracle, agent.recorded_return, cause, tell)
    elif may_lack_statistics and agent.steps and not env.frame_is_picture:
        _check_gain(oracle, cause, tell)

    content = path.read_bytes()
    card = OracleCard(
        id=oracle_id(content, env, view),
        env_record=env.record(),
        view=view,
        algo=agent.algo,
        acting=acting,
        steps=agent.steps,
        mode=oracle.mode,
        made=Provenance({"imported": path.name, "recorded_return": agent.recorded_return}),
    )
    for entry in profile.entries() if name is None else ():
        with suppress(GrayboxError):
            if entry.card.id == card.id:
                return entry
    name = name or default_name(env, agent.algo, agent.steps)
    return profile.add("oracle", name, lambda target: write_oracle(target, content, card))


def _read_agent_file(path: Path) -> AgentFile:
    with reading(path, NO_AGENT):
        return read_agent(path.read_bytes())


def _training_setup(
    agent: AgentFile, run: rl_zoo.ZooRun, stated: str | None, options: ImportOptions, tell: Tell
) -> TrainingSetup:
    env = options.env or stated or id_by_spaces(agent)
    if not (options.env or stated):
        tell(f"The file names no environment. Its spaces are those of {env}; if not, pass --env.")
    kwargs, wrappers = run.env_kwargs, run.wrappers
    if kwargs and run.env_id and _family(str(env)) != _family(run.env_id):
        tell(f"The config's env_kwargs {kwargs} are for {run.env_id}, so they are not passed on.")
        kwargs = {}
    return TrainingSetup(
        observations=agent.observations,
        actions=agent.actions,
        env=current_id(env, tell),
        kwargs=kwargs | options.env_kwargs,
        wrappers=_combined(wrappers, options.wrappers),
        frame_stack=options.frame_stack or run.frame_stack,
        frame_skip=options.frame_skip,
        needs_masks=bool(agent.acting.obeys_masks),
    )


def _family(env_id: str) -> str:
    return unversioned(short_id(env_id)).lower()


def _combined(
    configured: tuple[WrapperRecord, ...], given: tuple[WrapperRecord, ...]
) -> tuple[WrapperRecord, ...]:
    """A wrapper that the config lists too takes the given options. Any other goes outside."""
    options = {class_of(own): own.options for own in given}
    known = [
        WrapperRecord(own.name, own.options | options.get(class_of(own), {})) for own in configured
    ]
    return (*known, *(own for own in given if class_of(own) not in map(class_of, configured)))


def _check_bounds(
    match: Match, agent: AgentFile, setup: TrainingSetup, options: ImportOptions, tell: Tell
) -> None:
    """Other bounds betray a wrapper, unless a newer Gymnasium or the user's word explains them."""
    if not match.other_bounds or not agent.gymnasium_version:
        return
    fact = (
        f"This agent was trained on other bounds than those of {match.env.id}: "
        f"{' '.join(match.other_bounds[0].split())[:400]}."
    )
    is_described = options.env_kwargs or not isinstance(setup.env, str) or ":" in setup.env
    if agent.gymnasium_version == gym.__version__ and not is_described:
        raise GrayboxError(
            f"{fact} Pass the --wrapper or the --env-kwargs that it was trained with, "
            "or build its environment in a function and pass --env MODULE:FUNCTION."
        )
    tell(f"Warning: {fact} If a wrapper changed them, pass --wrapper NAME.")


def _likely_cause(match: Match, stated: str | None, may_lack_statistics: bool) -> str:
    """Return the advice to give if the agent scores far less than its file records."""
    env = match.env
    if stated and unversioned(stated).lower() not in unversioned(env.id or "").lower():
        return f"It was trained on {stated}. Leave --env out, or pass that."
    if may_lack_statistics:
        return (
            "Likely its normalisation statistics are missing. "
            "Pass --stats with the vecnormalize.pkl that was saved with it."
        )
    if stated and stated != env.id:
        return f"Likely {env.id} differs from {stated}, which it was trained on. Try --env-kwargs."
    return (
        "Likely it was trained on another environment, or through wrappers. Check --env, "
        "--env-kwargs, --wrapper and --stats, or build it yourself for --env MODULE:FUNCTION."
    )


def _beside_random_play(oracle: Policy) -> tuple[Evaluation, Evaluation]:
    games = enough_games(oracle, oracle.env.budget.import_episodes, _EFFORT)
    own = score_games(oracle, games, 0, no_progress)
    return own, score_games(RandomPolicy(oracle.env), games, 0, no_progress)


def _check_gain(oracle: Policy, cause: str, tell: Tell) -> None:
    """An agent that was trained without a `Monitor` records no score to compare with."""
    own, chance = _beside_random_play(oracle)
    if not has_gain(np.array(own.returns), np.array(chance.returns)):
        here, there = (spell_score(each.mean, score_places(own.mean)) for each in (own, chance))
        tell(
            f"Warning: It scores {here} over {own.episodes:,} games here, which is no better than "
            f"random play at {there}. {cause}"
        )


def _check_score(oracle: Policy, recorded: float, cause: str, tell: Tell) -> None:
    own, random_play = _beside_random_play(oracle)
    score, chance, games = own.mean, random_play.mean, own.episodes
    here, there = (spell_score(each, score_places(score, recorded)) for each in (score, recorded))
    facts = f"It scores {here} over {games:,} games here, and its file records {there}."
    # The file's mean is of 100 games at most, so a gap within the noise of both says nothing.
    noise = 2 * own.std * (1 / games + 1 / _RECORDED_GAMES) ** 0.5
    far_below = score + noise < recorded and score - chance < _FAR_BELOW * (recorded - chance)
    tell(f"Warning: {facts} {cause}" if far_below else facts)
