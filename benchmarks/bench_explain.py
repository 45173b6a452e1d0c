"""The processor time of the default `gray explain`, beside that of an earlier commit.

The arguments are gallery games. The commit is the last whose search counted leaves, not numbers.
"""

import os
import sys

from bench_against_commit import Environment, before_and_now, run

BEFORE = "031dd18"
GAMES = ("acrobot", "cartpole", "lunarlander", "mountaincar", "pendulum")
MOST_RATIO = 1.5


def seconds_of(game: str, environment: Environment) -> float:
    began = os.times()
    run(f"explain {game}-oracle", environment | {"OMP_NUM_THREADS": "1"})
    ended = os.times()
    return ended.children_user + ended.children_system - began.children_user - began.children_system


def main() -> None:
    ratios = []
    with before_and_now(BEFORE) as both:
        for game in sys.argv[1:] or GAMES:
            old, new = (seconds_of(game, environment) for environment in both)
            print(f"{game}: {new:.0f} s against {old:.0f} s, {new / old:.2f} times", flush=True)
            ratios.append(new / old)
    sys.exit(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    main()
