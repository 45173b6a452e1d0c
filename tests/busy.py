"""Work that goes on until it is killed."""

import os
from itertools import count
from unittest.mock import patch

from helpers import gray, random_tree

import graybox
from graybox.replay.messages import LoadRequest, SaveRequest
from graybox.replay.saving_marks import save_session_clip
from graybox.replay.session import Session
from graybox.store.entries import Score
from graybox.store.storage import Storage

COMMANDS = {
    "training": "train CartPole-v1 A2C 512",
    "recording": "generate oracle 1500",
    "distilling": "distill play cart --rounds 1 --round-steps 200",
}


def save(number):
    graybox.save(random_tree(number), None)
    session = Session(Storage(), LoadRequest(ref="default/rules", seed=number))
    session.loaded.marks_file.name(number % 3, f"Name {number}")
    save_session_clip(session, SaveRequest())
    Storage().resolve("rules").record_result(score=Score(number, 1, 1000, 0, "hard"))


def work_for_ever(job, storage, begun):
    os.environ["GRAYBOX_STORAGE"] = str(storage)
    with patch("graybox.oracles.training.CHECKPOINT_SECONDS", 0.05):
        begun.set()
        for number in count():
            if job in COMMANDS:
                assert gray(*COMMANDS[job].split()).code == 0
            else:
                save(number)
