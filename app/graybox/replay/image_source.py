"""This source steps through test images in place of a game, and takes a user's drawings."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import cast

import numpy as np

from graybox.analysis.classification import decide_all
from graybox.envs.images.drawings import prepared
from graybox.envs.images.drawn_digits import drawn_digits
from graybox.envs.images.spec import ImageSetSpec
from graybox.errors import GrayboxError
from graybox.play.edits import Edits
from graybox.play.moment import Moment, Observation, rng_state_of
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import Drawing, ImageSetInfo, Outline, OutlineRequest
from graybox.replay.pictures import encode_png
from graybox.replay.source import LiveSource, Steps, check_reached
from graybox.spaces.arrays import Image
from graybox.store.image_dataset_file import LabelledImages, read_images
from graybox.trees.interventions import EditedPolicy, StepDecision


class ImageSource(LiveSource):
    """An image source shows one image at each step. After the last image comes the first."""

    excerpt_steps = 100
    example_stride, examples_per_leaf = 5, 4

    def __init__(self, loaded: LoadedModel) -> None:
        super().__init__(loaded)
        self._env = cast(ImageSetSpec, loaded.policy.env)
        self._dataset = loaded.storage.find_by_id(self._env.dataset)

    def moment(self, seed: int, step: int, edited_policy: EditedPolicy) -> Moment:
        step = min(step, self._count - 1)
        return _moment_of(self._test_set.images[step], step, int(self._test_set.labels[step]))

    def outline(self, request: OutlineRequest, edits: Edits) -> Outline:
        raise GrayboxError("Images follow no course. Load a model that plays a game.")

    def steps_around(self, seed: int, step: int, edited_policy: EditedPolicy) -> Steps:
        return self.excerpt(seed, edited_policy, step, self.excerpt_steps)

    def excerpt(self, seed: int, edited_policy: EditedPolicy, first: int, steps: int) -> Steps:
        check_reached(first, self._count - 1)
        for step in range(first, min(first + steps, self._count)):
            moment = self.moment(seed, step, edited_policy)
            yield moment, edited_policy.decide(moment)

    def unedited_play(self) -> Iterator[tuple[int, StepDecision, Callable[[], Moment]]]:
        unedited = EditedPolicy(self.loaded.policy)
        for step in range(self._count):
            pictured = partial(self.moment, 0, step, unedited)
            yield 0, unedited.decide(pictured()), pictured

    def episode(self, seed: int, edits: Edits) -> tuple[int, Edits]:
        return 0, edits

    def next_step(self, step: int) -> int:
        return (step + 1) % self._count

    def drawn(self, drawing: Drawing, step: int) -> Moment:
        if len(drawing.ink) != drawing.side**2:
            raise GrayboxError("A drawing is a square of one byte a pixel. Send side² bytes.")
        ink = np.frombuffer(drawing.ink, np.uint8).reshape(drawing.side, drawing.side)
        image = prepared(ink, self._test_set.images)
        moment = _moment_of(image, step, None)
        return moment if image.any() else replace(moment, blank=True, oracle_observation=None)

    @property
    def image_set_info(self) -> ImageSetInfo:
        wrong = (
            decide_all(self.loaded.policy, self._test_set.images).actions != self._test_set.labels
        )
        return ImageSetInfo(self._count, np.flatnonzero(wrong).tolist(), self._dataset is not None)

    @property
    def content_key(self) -> object:
        return self._dataset is not None

    @property
    def _count(self) -> int:
        return len(self._test_set.labels)

    @cached_property
    def _test_set(self) -> LabelledImages:
        if self._dataset:
            return read_images(self._dataset, "test")
        digits, labels = drawn_digits(self._env.observation_space)
        known = labels < self._env.action_space.size
        return LabelledImages(digits[known], labels[known])


def _moment_of(image: Image, step: int, label: int | None) -> Moment:
    observation, rng_state = Observation(image[None]), rng_state_of(np.random.default_rng(step))
    png = encode_png(np.dstack([image] * 3))
    return Moment(
        step, observation, rng_state, png=png, oracle_observation=observation, label=label
    )
