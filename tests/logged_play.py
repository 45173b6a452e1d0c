"""A small log whose policy is known, and ways to see what an import made of a log."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from helpers import gray

import graybox
from graybox.store.dataset_file import read_dataset
from graybox.store.storage import Storage

STEPS = 300
POS, VEL = np.random.default_rng(0).uniform(-2, 2, (2, STEPS)).round(3)
ACTIONS = np.where(VEL > 0, 2, POS > 0)
STATES = np.column_stack([POS, VEL])


def frame(**changes):
    """The log, with columns added, replaced, or removed by None."""
    columns = {"pos": POS, "vel": VEL, "action": ACTIONS} | changes
    return pd.DataFrame({title: cells for title, cells in columns.items() if cells is not None})


@dataclass
class Imported:
    ref: str
    said: str

    @property
    def card(self):
        return Storage().resolve(self.ref).card

    @property
    def roles(self):
        return self.card.made.settings["columns"]

    @property
    def episodes(self):
        entry = Storage().resolve(self.ref)
        return list(read_dataset(entry.path, entry.card, range(entry.card.episodes)))

    @property
    def states(self):
        return np.array([state for episode in self.episodes for state in episode.frames()])

    @property
    def actions(self):
        taken = np.concatenate([episode.actions for episode in self.episodes])
        return np.asarray(self.card.env.action_space.to_env(taken)).tolist()

    def line(self, title):
        """The row of the printed table for one column."""
        return re.search(rf"(?m)^{re.escape(title)}  .*", self.said)[0]

    def tree(self, **settings):
        return graybox.distill(self.ref, "cart", rounds=0, **settings)

    def is_clean(self):
        return self.states.tolist() == STATES.tolist() and self.actions == ACTIONS.tolist()


def written(log, path="log.csv"):
    """Write a data frame, text or bytes into the working folder."""
    if isinstance(log, pd.DataFrame):
        log = log.to_csv(index=False)
    with open(path, "wb") as file:
        file.write(log.encode() if isinstance(log, str) else log)
    return path


def imported(path, *flags):
    result = gray("import", path, *flags, "--json")
    return Imported(result.json["ref"], result.err)


def read(log, *flags):
    return imported(written(log), *flags)


def refusal(log, *flags):
    return gray("import", written(log), *flags).refusal
