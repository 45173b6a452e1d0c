"""This module chooses the live source for a model: a game, or a set of test images."""

from graybox.replay.game_source import GameSource
from graybox.replay.image_source import ImageSource
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.source import LiveSource
from graybox.settings.domain_defaults import Domain

_SOURCES: dict[Domain, type[LiveSource]] = {"images": ImageSource}


def live_source_for(loaded: LoadedModel) -> LiveSource:
    return _SOURCES.get(loaded.policy.env.domain, GameSource)(loaded)
