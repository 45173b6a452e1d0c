"""This module exports a stored tree, whose figures also show the names of its nodes."""

from graybox.exports.formats import exportable, file_of
from graybox.exports.play_shares import stored_shares
from graybox.exports.tree_figure import TreeFigure
from graybox.replay.loaded_model import LoadedModel
from graybox.settings.exporting import FIGURE_FORMATS


def stored_file(loaded: LoadedModel, file_format: str) -> bytes:
    """Return the whole tree in any format but `html`."""
    tree = exportable(loaded.policy)
    if file_format not in FIGURE_FORMATS:
        return file_of(tree, file_format)
    shares = stored_shares(loaded, tree.mode)
    return TreeFigure(tree, shares, loaded.marks.texts, loaded.captions).file(file_format)
