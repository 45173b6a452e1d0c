"""Import a Stable-Baselines3 agent, and check that it plays as its file says."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from graybox.analysis.scoring import score_games
from graybox.envs.gym_ids import unversioned
from graybox.errors import GrayboxError
from graybox.oracles.importing import rl_zoo
from graybox.oracles.importing.agent_file import AgentFile, read_agent
from graybox.oracles.importing.env_matching import Match, id_by_spaces, id_in_name, match_agent
from graybox.oracles.network_oracle import NetworkOracle
from graybox.pipeline.default_names import default_name
from graybox.pipeline.importing.file_checks import NO_AGENT, agent_at, checked_size
from graybox.pipeline.importing.options import ImportOptions, Tell, resolve_current_env
from graybox.play.policy import Policy
from graybox.play.random_policy import RandomPolicy
from graybox.progress import no_progress
from graybox.store.cards import OracleCard, Provenance
from graybox.store.entries import Entry
from graybox.store.oracle_file import oracle_id, write_oracle
from graybox.store.profiles import Profile
from graybox.store.safe_files import reading
from graybox.views.feature_steps import Normalise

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
    run = replace(run, frame_stack=options.frame_stack or run.frame_stack)
    stated = run.env_id or id_in_name(path)
    env_id = options.env or stated or id_by_spaces(agent)
    if not (options.env or stated):
        tell(
            f"The file names no environment. Its spaces are those of {env_id}; if not, pass --env."
        )
    # The arguments in the Zoo's config apply only to the environment that the agent was trained on.
    is_stated = unversioned(str(env_id)).lower() == unversioned(stated or "").lower()
    env = resolve_current_env(
        env_id, (run.env_kwargs if is_stated else {}) | options.env_kwargs, tell
    )
    messages: list[str] = []
    match = match_agent(
        agent, env, run, partial(_statistics, path, agent, run, options, messages.append)
    )
    env, view = match.env.with_names(options.feature_names, options.action_names), match.view
    for message in messages:
        tell(message)

    with reading(path):
        oracle = NetworkOracle(env, view, agent.acting, agent.weights).in_mode(match.mode)
    cause = _likely_cause(match, stated)
    _check_score(oracle, agent, cause, tell)

    content = path.read_bytes()
    card = OracleCard(
        id=oracle_id(content, env, view),
        env_record=env.record(),
        view=view,
        algo=agent.algo,
        acting=agent.acting,
        steps=agent.steps,
        mode=match.mode,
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


def _statistics(
    path: Path, agent: AgentFile, run: rl_zoo.ZooRun, options: ImportOptions, tell: Tell
) -> Normalise | None:
    """Find and read the agent's VecNormalize statistics. Return None if there are none to apply."""
    file = options.statistics
    if file is None and run.normalises is not False:
        file = rl_zoo.find_statistics(path, run, likely=agent.may_be_normalised)
    if file is None and run.normalises:
        raise GrayboxError(
            f"{path.name} was trained on normalised observations, and their statistics are "
            f"missing. Put vecnormalize.pkl back in {run.folder}, or pass --stats FILE."
        )
    if file is None:
        return None
    if not file.is_file():
        raise GrayboxError(f"There is no file {file}. Give --stats what VecNormalize.save() wrote.")
    with reading(file, "Give --stats the statistics that VecNormalize.save() wrote."):
        statistics = rl_zoo.read_statistics(checked_size(file).read_bytes())
    if statistics:
        tell(f"Normalising observations with {file}.")
    return statistics


def _likely_cause(match: Match, stated: str | None) -> str:
    """Return the advice to give if the agent scores far less than its file records."""
    env = match.env
    if stated and unversioned(stated).lower() not in unversioned(env.id or "").lower():
        return f"It was trained on {stated}. Leave --env out, or pass that."
    if match.may_lack_statistics:
        return (
            "Likely its normalisation statistics are missing. "
            "Pass --stats with the vecnormalize.pkl that was saved with it."
        )
    if stated and stated != env.id:
        return f"Likely {env.id} differs from {stated}, which it was trained on. Try --env-kwargs."
    return (
        "Likely it was trained on another environment, or through wrappers. Check --env, "
        "--env-kwargs and --stats, or build its environment for graybox.explain(agent, env)."
    )


def _check_score(oracle: Policy, agent: AgentFile, cause: str, tell: Tell) -> None:
    if agent.recorded_return is None:
        return
    games = oracle.env.budget.import_episodes
    score = score_games(oracle, games, 0, no_progress).mean
    chance = score_games(RandomPolicy(oracle.env), games, 0, no_progress).mean
    recorded = agent.recorded_return
    facts = f"It scores {score:.1f} over {games} games here, and its file records {recorded:.1f}."
    far_below = score < recorded and score - chance < _FAR_BELOW * (recorded - chance)
    tell(f"Warning: {facts} {cause}" if far_below else facts)
