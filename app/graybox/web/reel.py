"""A clip's stored moments in place of a game."""

from graybox.play.moment import Moment
from graybox.store.clips import Clip
from graybox.store.storage import Storage
from graybox.trees.meddling import Meddler
from graybox.web.messages import Outline, Recording
from graybox.web.outline import Chart
from graybox.web.subject import Subject


class Reel:
    def __init__(self, storage: Storage, clip: Clip) -> None:
        card = self.card = clip.card
        original = storage.with_id(card.model_id)
        if original:
            self.subject = Subject(storage, original)
        else:
            with clip.own_model() as copy:
                self.subject = Subject(storage, copy)
            self.subject.summary.ref = clip.ref
        self._moments = clip.moments(self.subject.policy.view)
        self.shown = Recording(card.saved, card.first, card.last, clip.ref, original is not None)

    def moment(self, seed: int, step: int, meddler: Meddler) -> Moment:
        return self._moments[min(max(step, self.card.first), self.card.last) - self.card.first]

    def outline(self, step: int, meddler: Meddler) -> Outline:
        chart = Chart(self.card.first)
        chart.add((moment, meddler.decide(moment)) for moment in self._moments)
        chart.over = True
        return chart.outline(step)
