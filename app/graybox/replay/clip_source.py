"""A clip's stored moments in place of a game."""

from graybox.play.moment import Moment
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import ClipInfo, Outline
from graybox.replay.timeline import Timeline
from graybox.store.clips import Clip
from graybox.store.storage import Storage
from graybox.trees.interventions import EditedPolicy


class ClipSource:
    def __init__(self, storage: Storage, clip: Clip) -> None:
        card = self.card = clip.card
        original = storage.with_id(card.model_id)
        if original:
            self.loaded = LoadedModel(storage, original)
        else:
            with clip.own_model() as copy:
                self.loaded = LoadedModel(storage, copy)
            self.loaded.summary.ref = clip.ref
        self._moments = clip.moments(self.loaded.policy.view)
        self.shown = ClipInfo(card.saved, card.first, card.last, clip.ref, original is not None)

    def moment(self, seed: int, step: int, edited_policy: EditedPolicy) -> Moment:
        return self._moments[min(max(step, self.card.first), self.card.last) - self.card.first]

    def outline(self, step: int, edited_policy: EditedPolicy) -> Outline:
        chart = Timeline(self.card.first)
        chart.add((moment, edited_policy.decide(moment)) for moment in self._moments)
        chart.over = True
        return chart.outline(step)
