"""This source gives the moments of a game that the model plays live."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import count, islice
from statistics import fmean
from typing import Self
from uuid import uuid4

from graybox.errors import GrayboxError
from graybox.play.edits import Edits
from graybox.play.moment import Moment
from graybox.replay.frame_cache import FrameCache
from graybox.replay.live_game import DRAWINGS_BEFORE, LiveGame
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import Outline, OutlineRequest
from graybox.replay.source import LiveSource, Steps, check_reached
from graybox.replay.timeline_lookahead import lookahead_of
from graybox.settings.verbs import MAX_CLIP_STEPS
from graybox.trees.interventions import EditedPolicy, StepDecision

_STEPS_BEFORE = MAX_CLIP_STEPS - 1_000
"""A clip of a long game begins at most this many steps before the step at which it is saved."""
_SHORT_GAME = 60


class GameSource(LiveSource):
    def __init__(self, loaded: LoadedModel) -> None:
        super().__init__(loaded)
        self.example_stride = 5 if loaded.policy.env.frame_is_picture else 25
        self._identity = uuid4()
        # A second view is a seventh of an arcade game's step, and such a game is quick to replay.
        self._oracle_view = None if loaded.policy.env.starts_alike else loaded.oracle_view

    def moment(self, seed: int, step: int, edited_policy: EditedPolicy) -> Moment:
        return self._frames.moment(seed, step, edited_policy)

    def outline(self, request: OutlineRequest, edits: Edits) -> Outline:
        # An unedited game is the same for every tab, so it is played ahead only once.
        owner = self._identity if edits or self.loaded.is_changed else request.seed
        return lookahead_of(self.loaded, owner).outline(request, edits)

    def add_oracle_view(self) -> bool:
        if has_lacked := self._oracle_view != self.loaded.oracle_view:
            self._oracle_view = self.loaded.oracle_view
            self._game = LiveGame(self.loaded.policy, self._oracle_view)
            self._frames = FrameCache(self._game)
        return has_lacked

    def detached(self) -> Self:
        (other := type(self)(self.loaded))._identity = self._identity
        return other

    def steps_around(self, seed: int, step: int, edited_policy: EditedPolicy) -> Steps:
        return self.excerpt(seed, edited_policy, max(0, step - _STEPS_BEFORE), MAX_CLIP_STEPS)

    def excerpt(self, seed: int, edited_policy: EditedPolicy, first: int, steps: int) -> Steps:
        game = LiveGame(self.loaded.policy)
        for decision in islice(game.play(seed, edited_policy), first + steps):
            if game.now.step >= first:
                yield game.moment_with_picture(), decision
            elif game.now.step >= first - DRAWINGS_BEFORE:
                game.moment_with_picture()
        check_reached(first, game.now.step)

    def unedited_play(self) -> Iterator[tuple[int, StepDecision, Callable[[], Moment]]]:
        game, unedited = LiveGame(self.loaded.policy), EditedPolicy(self.loaded.policy)
        for seed in [0] if game.stand_in_reason else count():
            for decision in game.play(seed, unedited):
                if not game.now.over:
                    yield seed, decision, game.moment_with_picture

    @property
    def stand_in_reason(self) -> str | None:
        return self._game.stand_in_reason

    @property
    def game_steps(self) -> float | None:
        # Games that all start alike are arcade games, which are long, and slow to set up.
        is_long = self.loaded.policy.env.starts_alike or self.stand_in_reason
        return None if is_long else _short_game_steps(self.loaded)

    @cached_property
    def _game(self) -> LiveGame:
        return LiveGame(self.loaded.policy, self._oracle_view)

    @cached_property
    def _frames(self) -> FrameCache:
        return FrameCache(self._game)


@lru_cache(maxsize=32)
def _short_game_steps(loaded: LoadedModel) -> float | None:
    game, unedited = LiveGame(loaded.policy, draws=False), EditedPolicy(loaded.policy)
    moments = (game.now for seed in count() for _ in game.play(seed, unedited))
    # A fault is reported when a tab's own game meets it.
    with suppress(GrayboxError):
        if lengths := [moment.step for moment in islice(moments, _SHORT_GAME) if moment.over]:
            return fmean(lengths)
    return None
