"""An oracle's file is a Stable-Baselines3 zip with a card added. Its pickles are never run."""

from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import msgspec

from graybox.envs.spec import EnvSpec
from graybox.oracles.actor_network import build_actor
from graybox.oracles.hand_written import RULE_SETS, HandWritten
from graybox.oracles.importing.agent_file import read_custom_policy, read_weights
from graybox.oracles.importing.sb3_member_names import WEIGHTS
from graybox.oracles.network_oracle import NetworkOracle
from graybox.play.policy import Policy
from graybox.safe_zip import Archive
from graybox.store.card_reading import CARD_MEMBER
from graybox.store.cards import OracleCard
from graybox.store.safe_files import reading
from graybox.store.versioned_json import content_id
from graybox.views.view import View


def oracle_id(agent_zip: bytes, env: EnvSpec, view: View) -> str:
    """Return a hash of the weights, the environment and the view.

    The same weights with other statistics, or in another environment, are another oracle.
    """
    with Archive(BytesIO(agent_zip)) as archive:
        return content_id([archive.unpack(WEIGHTS), msgspec.json.encode([env.record(), view])])


def write_oracle(path: Path, agent_zip: bytes | None, card: OracleCard) -> None:
    """Write the agent's zip with the card added. For hand-written rules, `agent_zip` is None."""
    path.write_bytes(agent_zip or b"")
    with ZipFile(path, "a") as archive:
        archive.writestr(CARD_MEMBER, msgspec.json.encode(card))


def read_oracle(path: Path, card: OracleCard) -> Policy:
    with reading(path), Archive(path) as archive:
        if isinstance(card.acting, str):
            return HandWritten(card.env, RULE_SETS[card.acting])
        custom = read_custom_policy(archive) if card.acting.modules else None
        build, weights = custom.build if custom else build_actor, read_weights(archive)
        return NetworkOracle(card.env, card.view, card.acting, weights, build).in_mode(card.mode)
