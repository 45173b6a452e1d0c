"""This module reads the card of a stored file without loading the rest of the file."""

from pathlib import Path

from safetensors import safe_open

from graybox.errors import GrayboxError
from graybox.safe_zip import Archive
from graybox.store.cards import Card, TreeCard, kind_of
from graybox.store.safe_files import check_size, reading
from graybox.store.versioned_json import CHECKSUM, MAX_JSON_BYTES, content_id, decode_versioned

SUFFIXES = {"oracle": ".zip", "dataset": ".dataset", "tree": ".safetensors"}
CARD_MEMBER = "graybox.json"
MAX_TREE_BYTES = 1_000_000_000


def read_card(path: Path, front_id: str | None = None) -> Card:
    """Read a file's card or, given its id, that of another tree on the curve of its search."""
    with reading(path):
        text = _card_text(path, front_id)
        card: Card | None = None if text is None else decode_versioned(text, Card)
    if card is None or SUFFIXES[kind_of(card)] != path.suffix:
        raise GrayboxError(
            f"{path} is not an oracle, dataset or tree that Graybox made. "
            "`gray import` brings in an agent or logged play, and `gray list gallery` shows ours."
        )
    return card


def front_cards(path: Path, card: TreeCard) -> dict[str, TreeCard]:
    """Return the cards of the trees on a tree's curve, under each name that they have there."""
    cards: dict[str, TreeCard] = {}
    for point in card.lineage.search.curve if card.lineage.search else ():
        own = card if point.id == card.id or not point.names else read_card(path, point.id)
        assert isinstance(own, TreeCard)
        cards |= dict.fromkeys(point.names, own)
    return cards


def card_in(archive: Archive) -> bytes:
    check_size(archive.getinfo(CARD_MEMBER).file_size, MAX_JSON_BYTES)
    return archive.unpack(CARD_MEMBER)


def tree_metadata(card: bytes, front_id: str | None = None) -> dict[str, str]:
    """Return the header of a tree's file, which holds the card and its checksum.

    A zip has a checksum for each member, but a safetensors file has none of its own.
    """
    card_key, checksum_key = _header_keys(front_id)
    return {card_key: card.decode(), checksum_key: content_id([card])}


def _header_keys(front_id: str | None) -> tuple[str, str]:
    prefix = f"{front_id}." if front_id else ""
    return prefix + CARD_MEMBER, prefix + CHECKSUM


def _card_text(path: Path, front_id: str | None) -> bytes | None:
    if path.suffix == SUFFIXES["tree"]:
        check_size(path.stat().st_size, MAX_TREE_BYTES)
        with safe_open(path, "numpy") as tensors:
            metadata: dict[str, str] = tensors.metadata() or {}
        card_key, checksum_key = _header_keys(front_id)
        card = metadata.get(card_key, "").encode()
        if metadata.get(checksum_key) not in (None, content_id([card])) and card:
            raise ValueError("the card does not match its checksum")
        return card or None
    if path.suffix in SUFFIXES.values():
        with Archive(path) as archive:
            return card_in(archive) if CARD_MEMBER in archive.namelist() else None
    return None
