"""An ONNX oracle's file is a zip that holds the graph, with all its weights, and a card."""

from pathlib import Path
from zipfile import ZipFile

import msgspec

from graybox.oracles.onnx.graph import Graph
from graybox.oracles.onnx.oracle import OnnxOracle
from graybox.oracles.onnx.wiring import Wiring
from graybox.play.policy import Policy
from graybox.safe_zip import Archive
from graybox.store.card_reading import CARD_MEMBER
from graybox.store.cards import OracleCard
from graybox.store.safe_files import reading

_GRAPH_MEMBER = "policy.onnx"


def write_onnx(path: Path, graph: Graph, card: OracleCard) -> None:
    with ZipFile(path, "w") as archive:
        archive.writestr(_GRAPH_MEMBER, graph.content)
        archive.writestr(CARD_MEMBER, msgspec.json.encode(card))


def read_onnx(path: Path, card: OracleCard, wiring: Wiring) -> Policy:
    with reading(path), Archive(path) as archive:
        graph = Graph(archive.unpack(_GRAPH_MEMBER))
        oracle = OnnxOracle(card.env, card.view, graph, wiring)
        oracle.check_wiring()
        return oracle.in_mode(card.mode)
