"""What a user draws is prepared as the model's own images were."""

import cv2
import numpy as np
import pytest

from graybox.envs.images.drawings import prepared
from graybox.replay.messages import Drawing, LoadRequest
from graybox.replay.session import Session
from graybox.store.storage import Storage

SIDE, PEN = 196, 17
ONES = [
    [[(x + lean, top), (x - lean, 100 - top)]]
    for top in (6, 12, 20, 35)
    for x, lean in ((50, 0), (15, 0), (80, 1), (50, -2))
]
DIGITS = {
    0: [[(50, 10), (30, 22), (22, 55), (32, 86), (52, 90), (72, 74), (77, 40), (68, 16), (50, 10)]],
    2: [[(26, 28), (42, 12), (62, 14), (68, 34), (50, 62), (24, 86), (50, 82), (82, 86)]],
    3: [[(28, 16), (58, 10), (68, 26), (44, 46), (70, 58), (72, 78), (50, 90), (24, 84)]],
    4: [[(32, 10), (22, 54), (78, 54)], [(66, 10), (62, 90)]],
    7: [[(20, 16), (78, 14), (58, 52), (44, 90)]],
}
"""Each point is a percentage of the pad, across and down."""


def ink_of(strokes):
    ink = np.zeros((SIDE, SIDE), np.uint8)
    lines = [np.int32(np.array(stroke) * SIDE / 100) for stroke in strokes]
    return cv2.polylines(ink, lines, False, 255, PEN)


def frame_for(session, strokes):
    session.draw(Drawing(SIDE, ink_of(strokes).tobytes()))
    return session.frame()


@pytest.fixture(params=["mnist-sdt", "mnist-ant"])
def session(request):
    return Session(Storage(), LoadRequest(ref=f"gallery/{request.param}"))


def test_a_straight_one_reads_as_one_at_any_height_and_place(session):
    assert [frame_for(session, one).action for one in ONES] == [1] * len(ONES)


def test_other_digits_that_fill_the_pad_are_read(session):
    assert [frame_for(session, strokes).action for strokes in DIGITS.values()] == [*DIGITS]


@pytest.mark.parametrize("strokes", [[], [[(50, 50), (51, 50)]]], ids=["empty", "touched"])
def test_a_pad_with_nothing_on_it_gets_no_answer(session, strokes):
    frame = frame_for(session, strokes)
    assert (frame.blank, frame.route.path, any(frame.scores)) == (True, [], False)
    assert "nothing to read" in frame.sentence


def test_a_drawing_stays_in_its_place_for_a_set_that_is_not_centred():
    bars = np.zeros((3, 12, 10), np.uint8)
    bars[range(3), [1, 5, 9]] = 255
    image = prepared(ink_of([[(10, 12), (90, 12)]]), bars)
    assert (image.shape, image.sum(axis=1).argmax()) == ((12, 10), 1)
