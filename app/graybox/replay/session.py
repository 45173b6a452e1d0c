"""One tab's model, and the instant that it shows."""

from functools import cached_property

from msgspec import UNSET, structs

from graybox.errors import GrayboxError
from graybox.play.edits import Edits
from graybox.replay.clip_source import ClipSource
from graybox.replay.game_source import GameSource
from graybox.replay.image_source import ImageSource
from graybox.replay.live_game import LiveGame, ReplaySource
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.message_builders import describe, frame_of, opinion_on
from graybox.replay.messages import (
    Drawing,
    Frame,
    LoadRequest,
    Outline,
    OutlineRequest,
    Position,
    WatchRequest,
)
from graybox.replay.timeline import Lookahead, shared_lookahead
from graybox.store.clips import find_clip
from graybox.store.storage import Storage
from graybox.trees.explanations import check_rival, why_not
from graybox.trees.interventions import EditedPolicy


class Session:
    source: ReplaySource

    def __init__(self, storage: Storage, request: LoadRequest) -> None:
        self._opened = request
        reel = ClipSource(storage, find_clip(storage, request.ref)) if request.clip else None
        loaded = reel.loaded if reel else LoadedModel(storage, storage.registered(request.ref))
        self.loaded, self._watch, self.seed = loaded, WatchRequest(), request.seed
        self.edited_policy, policy = EditedPolicy(loaded.policy), loaded.policy
        replay = images = None
        if policy.env.images:
            pictures = ImageSource(storage, policy)
            self.source, images = pictures, pictures.shown
        if reel:
            self.source, saved = reel, reel.card.saved
            self.seed, self.edited_policy = saved.seed, EditedPolicy(policy, saved.edits)
        elif not images:
            live_game = LiveGame(policy, loaded.oracle_view)
            self.source, replay = GameSource(live_game), live_game.replay
        self.reset(request)
        self.model = describe(loaded, self.moment, replay, images, reel.shown if reel else None)

    def reset(self, instant: Position) -> None:
        """A request that is refused leaves the session as it was."""
        seed, edited_policy = self.seed, self.edited_policy
        if not isinstance(self.source, ClipSource):
            seed, edits = (
                0 if self.loaded.policy.env.images else instant.seed,
                self._edits(instant),
            )
            if edits != edited_policy.schedule.edits:
                edited_policy = EditedPolicy(edited_policy.policy, edits)
        self.moment = self.source.moment(seed, instant.step, edited_policy)
        self.seed, self.edited_policy = seed, edited_policy

    def advance(self) -> None:
        """After the last image comes the first."""
        step = self.moment.step + 1
        if isinstance(self.source, ImageSource):
            step %= self.source.shown.count
        self.moment = self.source.moment(self.seed, step, self.edited_policy)

    def draw(self, drawing: Drawing) -> None:
        if not isinstance(self.source, ImageSource):
            raise GrayboxError(
                "This model plays a game. Load one that reads images to draw for it."
            )
        self.moment = self.source.drawn(drawing, self.moment.step)

    def watch(self, watch: WatchRequest) -> None:
        if watch.rival is not None:
            check_rival(self.loaded.policy, watch.rival)
        self._watch = watch

    def place(self) -> tuple[LoadRequest, WatchRequest]:
        """What brings a new session to this instant."""
        edits, step = self.edited_policy.schedule.edits, self.moment.step
        return structs.replace(self._opened, seed=self.seed, step=step, edits=edits), self._watch

    def frame(self) -> Frame:
        turn, names = self.edited_policy.decide(self.moment), self.loaded.marks.texts
        rival, observation = self._watch.rival, self.moment.oracle_observation
        opinion = observation and self._watch.oracle and self.loaded.oracle_opinion().result()
        return structs.replace(
            frame_of(self.seed, self.moment, turn, names),
            why_not=None if rival is None else why_not(turn, rival, names),
            oracle=opinion_on(opinion, observation, self.moment, turn)
            if opinion and observation
            else None,
        )

    def survey(self, request: OutlineRequest) -> Outline:
        if isinstance(self.source, ClipSource):
            return self.source.outline(request.step, self.edited_policy)
        if isinstance(self.source, ImageSource):
            raise GrayboxError("Images follow no course. Load a model that plays a game.")
        edits = self._edits(request)
        scout = self._scout if edits else shared_lookahead(self.loaded, request.seed)
        return scout.survey(request, edits)

    @cached_property
    def _scout(self) -> Lookahead:
        return Lookahead(self.loaded)

    def _edits(self, instant: Position) -> Edits:
        if instant.edits is not UNSET:
            return instant.edits
        return self.edited_policy.schedule.edits if instant.seed == self.seed else ()
