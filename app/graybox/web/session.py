"""One tab's model, and the instant that it shows."""

from functools import cached_property

from msgspec import UNSET, structs

from graybox.errors import GrayboxError
from graybox.play.edits import Edits
from graybox.store.clips import find_clip
from graybox.store.storage import Storage
from graybox.trees.meddling import Meddler
from graybox.trees.reasons import check_rival, why_not
from graybox.web.description import describe, frame_of, opinion_on
from graybox.web.game import Game
from graybox.web.image_set import Pictures
from graybox.web.messages import Drawing, Frame, Instant, Load, Outline, Survey, Watch
from graybox.web.outline import Scout, shared_scout
from graybox.web.reel import Reel
from graybox.web.stage import Source, Stage
from graybox.web.subject import Subject


class Session:
    source: Source

    def __init__(self, storage: Storage, request: Load) -> None:
        self._opened = request
        reel = Reel(storage, find_clip(storage, request.ref)) if request.clip else None
        subject = reel.subject if reel else Subject(storage, storage.registered(request.ref))
        self.subject, self._watch, self.seed = subject, Watch(), request.seed
        self.meddler, policy = Meddler(subject.policy), subject.policy
        replay = images = None
        if policy.env.images:
            pictures = Pictures(storage, policy)
            self.source, images = pictures, pictures.shown
        if reel:
            self.source, saved = reel, reel.card.saved
            self.seed, self.meddler = saved.seed, Meddler(policy, saved.edits)
        elif not images:
            stage = Stage(policy, subject.oracle_view)
            self.source, replay = Game(stage), stage.replay
        self.reset(request)
        self.model = describe(subject, self.moment, replay, images, reel.shown if reel else None)

    def reset(self, instant: Instant) -> None:
        """A request that is refused leaves the session as it was."""
        seed, meddler = self.seed, self.meddler
        if not isinstance(self.source, Reel):
            seed, edits = (
                0 if self.subject.policy.env.images else instant.seed,
                self._edits(instant),
            )
            if edits != meddler.script.edits:
                meddler = Meddler(meddler.policy, edits)
        self.moment = self.source.moment(seed, instant.step, meddler)
        self.seed, self.meddler = seed, meddler

    def advance(self) -> None:
        """After the last image comes the first."""
        step = self.moment.step + 1
        if isinstance(self.source, Pictures):
            step %= self.source.shown.count
        self.moment = self.source.moment(self.seed, step, self.meddler)

    def draw(self, drawing: Drawing) -> None:
        if not isinstance(self.source, Pictures):
            raise GrayboxError(
                "This model plays a game. Load one that reads images to draw for it."
            )
        self.moment = self.source.drawn(drawing, self.moment.step)

    def watch(self, watch: Watch) -> None:
        if watch.rival is not None:
            check_rival(self.subject.policy, watch.rival)
        self._watch = watch

    def place(self) -> tuple[Load, Watch]:
        """What brings a new session to this instant."""
        edits, step = self.meddler.script.edits, self.moment.step
        return structs.replace(self._opened, seed=self.seed, step=step, edits=edits), self._watch

    def frame(self) -> Frame:
        turn, names = self.meddler.decide(self.moment), self.subject.marks.texts
        rival, sight = self._watch.rival, self.moment.oracle_sight
        opinion = sight and self._watch.oracle and self.subject.second_opinion().result()
        return structs.replace(
            frame_of(self.seed, self.moment, turn, names),
            why_not=None if rival is None else why_not(turn, rival, names),
            oracle=opinion_on(opinion, sight, self.moment, turn) if opinion and sight else None,
        )

    def survey(self, request: Survey) -> Outline:
        if isinstance(self.source, Reel):
            return self.source.outline(request.step, self.meddler)
        if isinstance(self.source, Pictures):
            raise GrayboxError("Images follow no course. Load a model that plays a game.")
        edits = self._edits(request)
        scout = self._scout if edits else shared_scout(self.subject, request.seed)
        return scout.survey(request, edits)

    @cached_property
    def _scout(self) -> Scout:
        return Scout(self.subject)

    def _edits(self, instant: Instant) -> Edits:
        if instant.edits is not UNSET:
            return instant.edits
        return self.meddler.script.edits if instant.seed == self.seed else ()
