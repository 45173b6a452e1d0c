"""This module reads the card of a stored file without loading the rest of the file."""

from pathlib import Path

from safetensors import safe_open

from graybox.errors import GrayboxError
from graybox.safe_zip import Archive
from graybox.store.cards import Card, kind_of
from graybox.store.safe_files import check_size, reading
from graybox.store.versioned_json import CHECKSUM, MAX_JSON_BYTES, content_id, decode_versioned

SUFFIXES = {"oracle": ".zip", "dataset": ".dataset", "tree": ".safetensors"}
CARD_MEMBER = "graybox.json"
MAX_TREE_BYTES = 1_000_000_000


def read_card(path: Path) -> Card:
    with reading(path):
        text = _card_text(path)
        card: Card | None = None if text is None else decode_versioned(text, Card)
    if card is None or SUFFIXES[kind_of(card)] != path.suffix:
        raise GrayboxError(
            f"{path} is not an oracle, dataset or tree that Graybox made. "
            "`gray import` brings in an agent or logged play, and `gray list gallery` shows ours."
        )
    return card


def card_in(archive: Archive) -> bytes:
    check_size(archive.getinfo(CARD_MEMBER).file_size, MAX_JSON_BYTES)
    return archive.unpack(CARD_MEMBER)


def tree_metadata(card: bytes) -> dict[str, str]:
    """Return the header of a tree's file, which holds the card and its checksum.

    A zip has a checksum for each member, but a safetensors file has none of its own.
    """
    return {CARD_MEMBER: card.decode(), CHECKSUM: content_id([card])}


def _card_text(path: Path) -> bytes | None:
    if path.suffix == SUFFIXES["tree"]:
        check_size(path.stat().st_size, MAX_TREE_BYTES)
        with safe_open(path, "numpy") as tensors:
            metadata: dict[str, str] = tensors.metadata() or {}
        card = metadata.get(CARD_MEMBER, "").encode()
        if metadata.get(CHECKSUM) not in (None, content_id([card])) and card:
            raise ValueError("the card does not match its checksum")
        return card or None
    if path.suffix in SUFFIXES.values():
        with Archive(path) as archive:
            return card_in(archive) if CARD_MEMBER in archive.namelist() else None
    return None
