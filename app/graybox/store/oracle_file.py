"""An oracle on disk: Stable-Baselines3's own zip, with a card added. Its pickles are never read."""

from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import msgspec
import torch

from graybox.oracles.oracle import Oracle
from graybox.store.cards import OracleCard, content_id
from graybox.store.files import reading
from graybox.store.formats import CARD_MEMBER

_WEIGHTS = "policy.pth"


def oracle_id(agent_zip: bytes) -> str:
    with ZipFile(BytesIO(agent_zip)) as archive:
        return content_id([archive.read(_WEIGHTS)])


def write_oracle(path: Path, agent_zip: bytes, card: OracleCard) -> None:
    path.write_bytes(agent_zip)
    with ZipFile(path, "a") as archive:
        archive.writestr(CARD_MEMBER, msgspec.json.encode(card))


def read_oracle(path: Path, card: OracleCard) -> Oracle:
    with reading(path), ZipFile(path) as archive:
        weights = torch.load(BytesIO(archive.read(_WEIGHTS)), "cpu", weights_only=True)
        return Oracle(card.env, card.view, card.algo, card.network, weights)
