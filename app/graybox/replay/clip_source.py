"""This source replays the stored moments of a clip."""

from graybox.errors import GrayboxError
from graybox.play.edits import Edits
from graybox.play.moment import Moment
from graybox.replay.live_sources import live_source_for
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import ClipInfo, ImageSetInfo, Outline, OutlineRequest
from graybox.replay.source import ReplaySource, Steps
from graybox.replay.timeline import Timeline
from graybox.store.clips import Clip
from graybox.store.storage import Storage
from graybox.trees.interventions import EditedPolicy


class ClipSource(ReplaySource):
    """A clip source always keeps the saved seed and edits, whatever a tab asks for."""

    def __init__(self, storage: Storage, clip: Clip) -> None:
        self._clip, self._card = clip, clip.card
        original = storage.find_by_id(clip.card.model_id)
        names = clip.card.names or {}
        if original:
            loaded = LoadedModel(storage, original, kept_names=names)
        else:
            with clip.own_model() as copy:
                loaded = LoadedModel(storage, copy, kept_names=names)
            loaded.summary.ref = clip.ref
        super().__init__(loaded)
        self._has_original = original is not None
        self._moments = clip.moments(loaded.policy)

    def moment(self, seed: int, step: int, edited_policy: EditedPolicy) -> Moment:
        return self._moments[min(max(step, self._card.first), self._card.last) - self._card.first]

    def outline(self, request: OutlineRequest, edits: Edits) -> Outline:
        timeline = Timeline(self._card.first)
        timeline.add(self.steps_around(0, 0, EditedPolicy(self.loaded.policy, edits)))
        timeline.over = True
        return timeline.outline(request.step, request.plotted)

    def steps_around(self, seed: int, step: int, edited_policy: EditedPolicy) -> Steps:
        return ((moment, edited_policy.decide(moment)) for moment in self._moments)

    def episode(self, seed: int, edits: Edits) -> tuple[int, Edits]:
        return self._card.saved.seed, self._card.saved.edits

    def check_savable(self) -> None:
        raise GrayboxError("This is saved already. Open it live to save another part of it.")

    @property
    def image_set_info(self) -> ImageSetInfo | None:
        return live_source_for(self.loaded).image_set_info

    @property
    def clip_info(self) -> ClipInfo:
        card = self._card
        return ClipInfo(card.saved, card.first, card.last, self._clip.ref, self._has_original)
