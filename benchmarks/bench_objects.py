"""Trees on objects: evaluating them beside the bare emulator, and the time to find one."""

import sys
from functools import partial

from bench_playing import bare_replay, compare, games_of, seconds_of

import graybox
from graybox.play.parallel import cores, interleave

GAMES = 8
TARGET = 0.6
MOST_MINUTES = 30


def evaluates_quickly(name: str) -> bool:
    tree, workers = graybox.load(f"gallery/{name}"), cores()
    env_id = str(tree.env.id)
    shares = [range(first, GAMES, workers) for first in range(workers)]
    games = list(interleave([partial(games_of, tree, share) for share in shares]))
    replays = [partial(bare_replay, games[first::workers], env_id) for first in range(workers)]
    return compare(
        f"Evaluating {name}, beside the bare emulator on {workers} cores",
        sum(len(actions) for _, actions in games),
        partial(graybox.evaluate, tree, episodes=GAMES),
        lambda: sum(interleave(replays)),
        TARGET,
    )


def main() -> None:
    met = [evaluates_quickly(name) for name in ("pong-objects", "breakout-objects")]
    search = partial(graybox.explain, "gallery/breakout-oracle", view="objects", progress=True)
    minutes = seconds_of(search) / 60
    print(f"Explaining Breakout on objects: {minutes:.1f} minutes on {cores()} cores")
    sys.exit(not all(met) or minutes > MOST_MINUTES)


if __name__ == "__main__":
    main()
