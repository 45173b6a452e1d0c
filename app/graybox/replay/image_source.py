"""Test images in place of a game, and what a user draws."""

import numpy as np

from graybox.analysis.classification import decide_all
from graybox.envs.images.drawn_digits import centred, drawn_digits
from graybox.envs.spec import Image
from graybox.errors import GrayboxError
from graybox.play.moment import Moment, Observation, rng_state_of
from graybox.play.policy import Policy
from graybox.replay.messages import Drawing, ImageSetInfo
from graybox.replay.pictures import encode_png
from graybox.store.image_dataset_file import LabelledImages, read_images
from graybox.store.storage import Storage
from graybox.trees.interventions import EditedPolicy


class ImageSource:
    """A step is the number of an image."""

    def __init__(self, storage: Storage, policy: Policy) -> None:
        assert policy.env.images
        self._images = policy.env.images
        dataset = storage.with_id(self._images.dataset)
        if dataset:
            self._test = read_images(dataset, "test")
        else:
            digits, labels = drawn_digits(self._images)
            known = labels < len(policy.env.actions)
            self._test = LabelledImages(digits[known], labels[known])
        wrong = decide_all(policy, self._test.images).actions != self._test.labels
        self.shown = ImageSetInfo(len(wrong), np.flatnonzero(wrong).tolist(), dataset is not None)

    def moment(self, seed: int, step: int, edited_policy: EditedPolicy) -> Moment:
        step = min(step, self.shown.count - 1)
        return _moment_of(self._test.images[step], step, int(self._test.labels[step]))

    def drawn(self, drawing: Drawing, step: int) -> Moment:
        if len(drawing.ink) != drawing.side**2:
            raise GrayboxError("A drawing is a square of one byte a pixel. Send side² bytes.")
        ink = np.frombuffer(drawing.ink, np.uint8).reshape(drawing.side, drawing.side)
        return _moment_of(centred(ink, self._images), step, None)


def _moment_of(image: Image, step: int, label: int | None) -> Moment:
    observation, rng_state = Observation(image[None]), rng_state_of(np.random.default_rng(step))
    png = encode_png(np.dstack([image] * 3))
    return Moment(
        step, observation, rng_state, png=png, oracle_observation=observation, label=label
    )
