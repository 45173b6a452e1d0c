"""This module loads a stored tree or oracle as a policy."""

from graybox.errors import GrayboxError
from graybox.fitters.registry import suggested_fitter
from graybox.play.policy import Policy
from graybox.store.cards import OracleCard, TreeCard
from graybox.store.entries import Entry
from graybox.store.onnx_file import read_onnx
from graybox.store.tree_file import read_with_front


def load_model(entry: Entry) -> Policy:
    entry = entry.again()
    card = entry.card
    model: Policy
    if isinstance(card, TreeCard):
        model = read_with_front(entry.path, card)
    elif isinstance(card, OracleCard) and card.wiring:
        model = read_onnx(entry.path, card, card.wiring)
    elif isinstance(card, OracleCard):
        # The import is late, so that a tree plays without waiting for PyTorch.
        from graybox.store.oracle_file import read_oracle

        model = read_oracle(entry.path, card)
    else:
        tree_type = suggested_fitter(card.env.domain).name
        raise GrayboxError(
            f"{entry.ref} is a dataset, which cannot play. Give an oracle or a tree, "
            f"or make a tree with `gray distill {entry.ref} {tree_type}`."
        )
    object.__setattr__(model, "id", card.id)
    return model
