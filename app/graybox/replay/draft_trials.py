"""A worker scores each tab's draft against its stored tree, while the tab's game goes on."""

import time
from collections import OrderedDict
from collections.abc import Hashable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from threading import Condition, Thread

from graybox.analysis.failures.game_records import GameRecord
from graybox.errors import GrayboxError
from graybox.play.worker_process import Worker
from graybox.replay.draft_messages import DraftTrial
from graybox.replay.draft_scores import games_of, paired_rows
from graybox.trees.tree import Tree

FIRST_SEED = 1_000_000
"""A person tunes a draft by these games, so they lie far from those that `gray evaluate` plays."""
_ROUNDS = 10
_ABANDONED_SECONDS = 5
_PATIENCE_SECONDS = 2
"""A round that nobody wants any more may run this long, as a new worker is slow to start."""
_IDLE_SECONDS = 120
_MOST_REMEMBERED = 32


@dataclass(eq=False)
class _Player:
    tree: Tree
    games: list[GameRecord] = field(default_factory=list)
    refusal: str = ""

    @property
    def planned(self) -> int:
        return self.tree.env.budget.final_episodes

    @property
    def next_seeds(self) -> range:
        first = FIRST_SEED + len(self.games)
        return range(first, FIRST_SEED + self.planned)[: max(2, self.planned // _ROUNDS)]


class DraftTrials:
    """The trees that tabs ask about take turns, a few games at a time.

    A tab's newer draft takes the place of its older one. Games are remembered, so undoing is free.
    """

    def __init__(self) -> None:
        self._changed = Condition()
        self._players: OrderedDict[Hashable, _Player] = OrderedDict()
        self._wanted: dict[str, tuple[float, list[_Player]]] = {}
        self._round: tuple[_Player, Worker, float] | None = None
        self._is_running = False

    def ask(self, tab: str, original: Tree, draft: Tree) -> DraftTrial:
        """Return what is known by now. The games go on only while some tab keeps asking."""
        with self._changed:
            pair = [self._player(original, original), self._player(draft, original)]
            self._wanted[tab] = time.monotonic(), pair
            self._end_unwanted_round()
            self._changed.notify()
            if not self._is_running:
                self._is_running = True
                Thread(target=self._run, daemon=True).start()
            games, refusal = min(len(own.games) for own in pair), pair[1].refusal or pair[0].refusal
            played = [own.games[:games] for own in pair]
            for own in pair:
                own.refusal = ""
        rows = paired_rows(*played) if games else []
        return DraftTrial(games, pair[0].planned, FIRST_SEED, draft.mode, rows, refusal)

    def _player(self, tree: Tree, original: Tree) -> _Player:
        key = tree.id, original.id, tree.mode, repr(tree.env.record())
        player = self._players.setdefault(key, _Player(tree))
        self._players.move_to_end(key)
        while len(self._players) > _MOST_REMEMBERED + 2 * len(self._wanted):
            self._players.popitem(last=False)
        return player

    def _waiting(self) -> list[_Player]:
        since = time.monotonic() - _ABANDONED_SECONDS
        self._wanted = {tab: asked for tab, asked in self._wanted.items() if asked[0] > since}
        players = (player for _, pair in self._wanted.values() for player in pair)
        return [player for player in players if player.next_seeds and not player.refusal]

    def _end_unwanted_round(self) -> None:
        if self._round is not None:
            player, worker, began = self._round
            if time.monotonic() - began > _PATIENCE_SECONDS and player not in self._waiting():
                self._round = None
                worker.close()

    def _run(self) -> None:
        """A thread that ends is replaced at the next question, whatever has ended it."""
        try:
            with closing(Worker()) as worker:
                worker.lower_priority()
                while (player := self._begin_round(worker)) and self._play_round(player, worker):
                    pass
        finally:
            self._is_running = False

    def _begin_round(self, worker: Worker) -> _Player | None:
        with self._changed:
            if not (waiting := self._changed.wait_for(self._waiting, _IDLE_SECONDS)):
                return None
            player = min(waiting, key=lambda own: len(own.games))
            self._round = player, worker, time.monotonic()
            return player

    def _play_round(self, player: _Player, worker: Worker) -> bool:
        """Return whether the worker is fit for another round."""
        games, refusal = [], ""
        try:
            games = list(worker.stream(partial(games_of, player.tree, player.next_seeds)))
        except GrayboxError as error:
            refusal = str(error)
        with self._changed:
            was_ended, self._round = self._round is None, None
            if not was_ended:
                player.games += games
                player.refusal = refusal
        return not (was_ended or refusal)
