"""Opening whatever can play."""

from graybox.errors import GrayboxError
from graybox.play.policy import Policy
from graybox.store.cards import OracleCard, TreeCard
from graybox.store.entries import Entry
from graybox.store.tree_file import read_tree


def load_model(entry: Entry) -> Policy:
    card = entry.card
    if isinstance(card, TreeCard):
        return read_tree(entry.path, card)
    if isinstance(card, OracleCard):
        # Imported late, so that a tree plays without waiting for PyTorch.
        from graybox.store.oracle_file import read_oracle

        return read_oracle(entry.path, card)
    raise GrayboxError(
        f"{entry.ref} is a dataset, which cannot play. Give an oracle or a tree, "
        f"or make a tree with `gray distill {entry.ref} sdt`."
    )
