"""One tab's way through test images, and what its user draws."""

import numpy as np

from graybox.analysis.classifying import decide_all
from graybox.envs.digits import centred, drawn_digits
from graybox.errors import GrayboxError
from graybox.pipeline.registry import Summary
from graybox.play.policy import Policy
from graybox.store.image_file import Labelled, read_images
from graybox.store.storage import Storage
from graybox.web.description import describe, route_of
from graybox.web.messages import Drawing, Frame, ImageSet, Instant
from graybox.web.pictures import encoded


class ImageSession:
    """A step is the number of an image. After the last comes the first."""

    def __init__(
        self, storage: Storage, policy: Policy, summary: Summary, instant: Instant
    ) -> None:
        assert policy.env.images
        self._policy, self._images = policy, policy.env.images
        dataset = storage.with_id(self._images.dataset)
        if dataset:
            self._test = read_images(dataset.path, "test")
        else:
            digits, labels = drawn_digits(self._images)
            known = labels < len(policy.env.actions)
            self._test = Labelled(digits[known], labels[known])
        wrong = decide_all(policy, self._test.images).actions != self._test.labels
        shown = ImageSet(len(wrong), np.flatnonzero(wrong).tolist(), is_test=dataset is not None)
        self.model = describe(policy, summary, self._test.images[0], images=shown)
        self.reset(instant)

    def reset(self, instant: Instant) -> None:
        self._step = min(instant.step, len(self._test.labels) - 1)
        self._image = self._test.images[self._step]
        self._label: int | None = int(self._test.labels[self._step])

    def advance(self) -> None:
        self.reset(Instant(step=(self._step + 1) % len(self._test.labels)))

    def draw(self, drawing: Drawing) -> None:
        if len(drawing.ink) != drawing.side**2:
            raise GrayboxError("A drawing is a square of one byte a pixel. Send side² bytes.")
        ink = np.frombuffer(drawing.ink, np.uint8).reshape(drawing.side, drawing.side)
        self._image, self._label = centred(ink, self._images), None

    def frame(self) -> Frame:
        rng = np.random.default_rng(self._step)
        decision = self._policy.decide(self._image[None, None], [rng])
        return Frame(
            seed=0,
            step=self._step,
            score=0,
            lives=0,
            over=False,
            png=encoded(np.dstack([self._image] * 3)),
            observation=self._image.tobytes(),
            state=[],
            action=int(decision.actions[0]),
            scores=decision.scores[0].tolist(),
            route=route_of(self._policy, decision),
            label=self._label,
        )
