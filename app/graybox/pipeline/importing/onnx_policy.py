"""Import an ONNX policy, and say how it is taken to play."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from graybox.analysis.scoring import score_games
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.oracles.onnx.graph import Graph, with_weights
from graybox.oracles.onnx.matching import match_graph
from graybox.oracles.onnx.matching_view import match_view
from graybox.oracles.onnx.oracle import OnnxOracle
from graybox.pipeline.default_names import default_name
from graybox.pipeline.importing.file_checks import MAX_BYTES, WEIGHTS_SUFFIX, checked_size
from graybox.pipeline.importing.options import (
    NO_STATISTICS,
    ImportOptions,
    Tell,
    resolve_current_env,
)
from graybox.play.policy import Policy
from graybox.play.random_policy import RandomPolicy
from graybox.progress import no_progress
from graybox.store.cards import OracleCard, Provenance
from graybox.store.entries import Entry
from graybox.store.onnx_file import write_onnx
from graybox.store.profiles import Profile
from graybox.store.safe_files import reading
from graybox.store.versioned_json import content_id

_ALGORITHM = "ONNX"


def import_onnx(
    profile: Profile, path: Path, options: ImportOptions, name: str | None, tell: Tell
) -> Entry:
    """Store a policy as an oracle. Without a name, return its entry if it has one already."""
    with reading(path, "Export it again, as docs/onnx-and-hub.md shows."):
        graph = Graph(with_weights(path.read_bytes(), partial(_read_weights, path), MAX_BYTES))
    env = _env_of(path, options, tell)
    env, view, notes = match_view(graph, env, options.frame_stack, options.frame_skip)
    wiring, sentences = match_graph(graph, env, view)
    for sentence in (*notes, *sentences):
        tell(sentence)
    oracle = OnnxOracle(env, view, graph, wiring)
    _tell_score(oracle, tell)

    card = OracleCard(
        id=content_id([graph.content, msgspec.json.encode([env.record(), view, wiring])]),
        env_record=env.record(),
        view=view,
        algo=_ALGORITHM,
        acting="",
        steps=0,
        wiring=wiring,
        made=Provenance({"imported": path.name}),
    )
    for entry in profile.entries() if name is None else ():
        with suppress(GrayboxError):
            if entry.card.id == card.id:
                return entry
    name = name or default_name(env, _ALGORITHM)
    return profile.add("oracle", name, lambda target: write_onnx(target, graph, card))


def _env_of(path: Path, options: ImportOptions, tell: Tell) -> EnvSpec:
    if not options.env:
        raise GrayboxError(
            f"{path.name} does not say which environment it plays. "
            "Pass --env ID, with --import MODULE if it is your own."
        )
    if options.statistics not in (None, NO_STATISTICS):
        raise GrayboxError(
            "An ONNX policy gets the environment's own observations. Leave --stats out, and "
            "export it with its normalisation inside, as docs/onnx-and-hub.md shows."
        )
    env = resolve_current_env(options.env, options.env_kwargs, tell, options.wrappers)
    return env.with_names(options.feature_names, options.action_names)


def _read_weights(policy: Path, name: str) -> bytes:
    # The graph names this file, and must not get any other of the user's files stored with it.
    if Path(name).name != name or not name.endswith(WEIGHTS_SUFFIX):
        raise GrayboxError(
            f"{policy} keeps its weights in {name[:100]!r}, and Graybox reads only a "
            f"{WEIGHTS_SUFFIX} file beside it. Export it with external_data=False."
        )
    if not (file := policy.with_name(name)).is_file():
        raise GrayboxError(
            f"{policy} keeps its weights in {name}, which is missing. Put that file beside it."
        )
    return checked_size(file).read_bytes()


def _tell_score(oracle: Policy, tell: Tell) -> None:
    """The file records no score, so the user must compare this one with that of training."""
    games = oracle.env.budget.import_episodes
    score = score_games(oracle, games, 0, no_progress).mean
    chance = score_games(RandomPolicy(oracle.env), games, 0, no_progress).mean
    tell(
        f"{'Warning: ' * (score <= chance)}It scores {score:.4g} over {games} games, and random "
        f"play {chance:.4g}. If it scored more in training, likely its normalisation or the "
        "scaling of its actions is not in the graph, or a --wrapper is missing."
    )
