"""A session holds one tab's model and the moment that the tab shows."""

from copy import copy
from typing import Self

from msgspec import UNSET, structs

from graybox.errors import GrayboxError
from graybox.play.edits import Edits
from graybox.replay.background_readings import BackgroundReadings
from graybox.replay.map_splitter import Splitter, splitter_of
from graybox.replay.message_builders import frame_of, model_message, opinion_on, reading_words
from graybox.replay.messages import (
    Drawing,
    Frame,
    LoadRequest,
    Outline,
    OutlineRequest,
    ReadingWords,
    SeekRequest,
    WatchRequest,
)
from graybox.replay.opening import open_source
from graybox.replay.source import Steps
from graybox.store.storage import Storage
from graybox.trees.explanations import check_alternative, why_not
from graybox.trees.interventions import EditedPolicy


class Session:
    def __init__(self, storage: Storage, request: LoadRequest) -> None:
        self._load_request, self._watch, self.seed = request, WatchRequest(), request.seed
        self.source = source = open_source(storage, request)
        self.loaded, self.edited_policy = source.loaded, EditedPolicy(source.loaded.policy)
        self._splitter: Splitter | None = None
        self.reset(request)
        self.model = model_message(
            self.loaded,
            self.moment,
            source.stand_in_reason,
            source.image_set_info,
            source.clip_info,
            source.game_steps,
        )

    def reset(self, position: SeekRequest) -> None:
        """Go to a position. A request that is refused leaves the session as it was."""
        (seed, edits), edited_policy = self._episode(position), self.edited_policy
        if edits != edited_policy.schedule.edits:
            edited_policy = EditedPolicy(self.loaded.policy, edits)
        self.moment = self.source.moment(seed, position.step, edited_policy)
        self.seed, self.edited_policy = seed, edited_policy

    def advance(self) -> None:
        step = self.source.next_step(self.moment.step)
        self.moment = self.source.moment(self.seed, step, self.edited_policy)

    def draw(self, drawing: Drawing) -> None:
        self.moment = self.source.drawn(drawing, self.moment.step)

    def watch(self, watch: WatchRequest) -> None:
        if watch.rival is not None:
            check_alternative(self.loaded.policy, watch.rival)
        if watch.oracle and self.source.add_oracle_view():
            self.moment = self.source.moment(self.seed, self.moment.step, self.edited_policy)
        self._watch = watch

    def reopen_requests(self) -> tuple[LoadRequest, WatchRequest]:
        """Return the requests that bring a new session to this moment."""
        edits, step = self.edited_policy.schedule.edits, self.moment.step
        position = {"seed": self.seed, "step": step, "edits": edits}
        held = structs.replace(self._load_request, id=self.loaded.entry.card.id, **position)
        return held, self._watch

    def detached(self) -> Self:
        """Return a copy at this moment that another thread or process can use."""
        other = copy(self)
        other.source, other._splitter = self.source.detached(), None
        other.edited_policy = EditedPolicy(self.loaded.policy, self.edited_policy.schedule.edits)
        return other

    def frame(self, *, is_crowded: bool = False) -> Frame:
        moment, names = self.moment, self.loaded.marks.texts
        decision, alternative = self.edited_policy.decide(moment), self._watch.rival
        observation = moment.oracle_observation if self._watch.oracle else None
        opinion = self.loaded.oracle_opinion().result() if observation else None
        drawn = [] if self._watch.question is None else [self._watch.question]
        self._splitter = self._splitter or splitter_of(self.loaded)
        # Splitting a pixel tree's sums costs more than all the rest of a step.
        splits = None if is_crowded and self._watch.playing else self._splitter(moment, decision)
        return structs.replace(
            frame_of(self.seed, moment, decision, names, drawn, splits),
            why_not=None if alternative is None else why_not(decision, alternative, names),
            oracle=opinion_on(opinion, observation, moment, decision)
            if opinion and observation
            else None,
        )

    def read_maps(self, readings: BackgroundReadings) -> ReadingWords:
        """Take up the reading of the tree's maps if it is ready, and else keep it under way."""
        if (tree := self.loaded.readable_tree) is None:
            raise GrayboxError("Only a tree on the pixels of an Atari game has captions.")
        if self.loaded.reading is None:
            if isinstance(answer := readings.ask(tree), str):
                return reading_words(self.loaded, answer)
            self.loaded.reading = answer
            self._splitter = None
        return reading_words(self.loaded)

    def outline(self, request: OutlineRequest) -> Outline:
        return self.source.outline(request, self._episode(request)[1])

    def steps_around(self) -> Steps:
        return self.source.steps_around(self.seed, self.moment.step, self.edited_policy)

    def _episode(self, position: SeekRequest) -> tuple[int, Edits]:
        """Return the seed and the edits to play.

        A position without edits of its own keeps the present ones if its seed is the same.
        """
        kept = self.edited_policy.schedule.edits if position.seed == self.seed else ()
        return self.source.episode(
            position.seed, kept if position.edits is UNSET else position.edits
        )
