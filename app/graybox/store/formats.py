"""Which file holds which kind, and reading its card without loading the rest."""

from pathlib import Path
from zipfile import ZipFile

from safetensors import safe_open

from graybox.errors import GrayboxError
from graybox.store.cards import Card, decode_card, kind_of
from graybox.store.files import reading

SUFFIXES = {"oracle": ".zip", "dataset": ".dataset", "tree": ".safetensors"}
CARD_MEMBER = "graybox.json"


def read_card(path: Path) -> Card:
    with reading(path):
        text = _card_text(path)
        card = None if text is None else decode_card(text, str(path))
    if card is None or SUFFIXES[kind_of(card)] != path.suffix:
        raise GrayboxError(
            f"{path} is not an oracle, dataset or tree that Graybox made. "
            "`gray import` brings in an agent or logged play, and `gray list gallery` shows ours."
        )
    return card


def _card_text(path: Path) -> bytes | str | None:
    if path.suffix == SUFFIXES["tree"]:
        with safe_open(path, "numpy") as tensors:
            text: str | None = (tensors.metadata() or {}).get(CARD_MEMBER)
        return text
    if path.suffix in SUFFIXES.values():
        with ZipFile(path) as archive:
            return archive.read(CARD_MEMBER) if CARD_MEMBER in archive.namelist() else None
    return None
