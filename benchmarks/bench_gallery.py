"""How long the gallery page takes with 500 stored models, as a ratio to the time with 50.

The models are distinct trees with scores and audits, of ten environments and in five profiles.
The bundled ones come on top. Two real servers are asked in turn, so other load slows both alike.
The limit is on requests after a server's first, which has to read every file and is shown apart.
"""

import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from msgspec import structs
from serving import serving

from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.storage import Storage
from graybox.store.tree_file import write_tree
from graybox.trees.tree import Tree

SIZES, PROFILES, MOST = (50, 500), 5, 2
ROUNDS, CHANGES = 200, 15
ORIGINALS = (
    *("acrobot-tree", "blackjack-tree", "cartpole-tree", "lunarlander-tree", "mountaincar-tree"),
    *("pendulum-tree", "swingup-tree", "breakout-objects", "pong-objects", "mspacman-tree"),
)


def fill(storage: Storage, models: int) -> list[Entry]:
    originals = [storage.resolve(name) for name in ORIGINALS]
    trees, entries = list(map(load_model, originals)), []
    for count in range(models):
        batch, which = divmod(count, len(originals))
        tree, notes = trees[which], originals[which].notes()
        assert isinstance(tree, Tree)
        variant = replace(tree, bias=tree.bias + (batch + 1) / 64)
        profile = storage.profile_for(f"profile-{batch % PROFILES}")
        entries.append(profile.add("tree", f"tree-{count}", partial(write_tree, tree=variant)))
        entries[-1].record_result(notes.score, notes.audit)
    assert len({entry.card.id for entry in entries}) == models
    return entries


def seconds_of(link: str) -> float:
    began = time.perf_counter()
    with urlopen(link) as page:
        assert b"profile-" in page.read()
    return time.perf_counter() - began


def seconds_after_a_new_score(link: str, entry: Entry) -> float:
    score = entry.notes().score
    assert score
    entry.record_result(structs.replace(score, episodes=score.episodes + 1))
    return seconds_of(link)


def report(what: str, rounds: list[list[float]]) -> float:
    few, many = (median(own[size] for own in rounds) for size in range(len(SIZES)))
    print(f"{what}: {1e3 * few:.1f} ms and {1e3 * many:.1f} ms, {many / few:.2f} times as long")
    return many / few


def main() -> None:
    with TemporaryDirectory() as folder, ExitStack() as servers:
        storages = [Storage(Path(folder, str(size))) for size in SIZES]
        stored = list(map(fill, storages, SIZES))
        links = [servers.enter_context(serving("--storage", str(s.root)))[0] for s in storages]
        print(f"The gallery page with {SIZES[0]} and with {SIZES[1]} models")
        report("  a server's first request", [[*map(seconds_of, links)]])
        changed = list(zip(*stored, strict=False))[:CHANGES]
        after_changes = [[*map(seconds_after_a_new_score, links, pair)] for pair in changed]
        report("  the first after a new score", after_changes)
        ratio = report("  any other", [[*map(seconds_of, links)] for _ in range(ROUNDS)])
    print(f"  The limit for the last is {MOST} times.")
    sys.exit(ratio > MOST)


if __name__ == "__main__":
    main()
