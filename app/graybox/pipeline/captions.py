"""Caption the questions of a stored tree on pixels, and keep the result."""

from graybox.analysis.captions.read_maps import as_readable_tree, read_maps
from graybox.errors import GrayboxError
from graybox.pipeline.importing.options import Tell
from graybox.pipeline.keep_result import keeping
from graybox.progress import Progress
from graybox.store.cards import TreeCard
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.readings import keep_reading, kept_reading
from graybox.store.storage import Storage
from graybox.trees.map_reading import MapReading
from graybox.trees.tree import Tree


def stored_captions(storage: Storage, entry: Entry) -> MapReading | None:
    tree = _readable_tree(entry)
    return kept_reading(storage, tree) if tree else None


def measure_captions(storage: Storage, entry: Entry, progress: Progress, tell: Tell) -> MapReading:
    if (tree := _readable_tree(entry)) is None:
        raise GrayboxError(
            f"Captions are for a tree on the pixels of an Atari game, and {entry.ref} is none. "
            "Leave --captions out."
        )
    reading = read_maps(tree, progress)
    with keeping("captions", tell):
        keep_reading(storage, tree, reading)
    return reading


def _readable_tree(entry: Entry) -> Tree | None:
    return as_readable_tree(load_model(entry)) if isinstance(entry.card, TreeCard) else None
