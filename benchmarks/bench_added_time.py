"""The time that evaluating a pixel tree adds to the emulator's, beside an earlier commit's.

Give the commit as the argument, or it is the one that released format 1. The added time is a small
difference between large ones, and a shared machine's pace drifts by more than that in a minute. So
all the runs start together, take short turns on all the cores, and count their processor time.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ale_py
import bench_playing
import cloudpickle
import gymnasium as gym
import psutil
from bench_against_commit import RELEASE, Environment, before_and_now
from bench_playing import GAME, GAMES, TREE, Game, games_of

import graybox
from graybox.play.parallel import cores, interleave

MOST_RATIO = 0.5
TURN_SECONDS = 0.5

TIMED = """
import json, os, sys
{setup}
began = sum(os.times()[:4])
result = {work}
print(json.dumps([sum(os.times()[:4]) - began, result]))
"""
"""This program prints the processor time of some work, with its workers', and the work's result."""
EVALUATING = TIMED.format(
    setup=f"import graybox; tree = graybox.load({TREE!r})",
    work=f"graybox.evaluate(tree, episodes={GAMES}).returns",
)
REPLAYING, STEPPING = (
    TIMED.format(
        setup="import bench_added_time, bench_playing",
        work=f"bench_added_time.over_cores({job}, sys.argv[1])",
    )
    for job in ("bench_playing.bare_replay", "bench_added_time.stepping_seconds")
)


def stepping_seconds(games: list[Game]) -> Iterator[float]:
    """Time the steps alone, with no screen and without the loading of the ROM at each reset."""
    gym.register_envs(ale_py)
    emulator = gym.make(GAME, obs_type="ram").unwrapped
    for seed, actions in games:
        emulator.reset(seed=seed)
        began = time.process_time()
        for action in actions:
            emulator.step(action)
        yield time.process_time() - began


def over_cores(job: Callable[[list[Game]], Iterator[float]], games_file: str) -> float:
    # Otherwise the emulator's workers would spend time on importing what `bench_playing` does.
    cloudpickle.register_pickle_by_value(bench_playing)
    games, workers = json.loads(Path(games_file).read_text()), cores()
    return sum(interleave([partial(job, games[first::workers]) for first in range(workers)]))


def tell_family(process: psutil.Process, order: Callable[[psutil.Process], None]) -> None:
    """Suspend or resume a process and its workers, any of which may just have ended."""
    with suppress(psutil.NoSuchProcess):
        order(process)
        for worker in process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                order(worker)


def in_turns(programs: list[tuple[str, Environment]], argument: str) -> list[Any]:
    """Run the programs, only one at any moment, and return the JSON that each prints."""
    with ExitStack() as stack:
        runs: list[tuple[subprocess.Popen[bytes], psutil.Process]] = []
        for program, environment in programs:
            words, here = [sys.executable, "-c", program, argument], Path(__file__).parent
            run = subprocess.Popen(words, cwd=here, env=environment, stdout=subprocess.PIPE)
            runs.append((stack.enter_context(run), process := psutil.Process(run.pid)))
            stack.callback(tell_family, process, psutil.Process.resume)
            process.suspend()
        while unfinished := [process for run, process in runs if run.poll() is None]:
            for process in unfinished:
                tell_family(process, psutil.Process.resume)
                time.sleep(TURN_SECONDS)
                tell_family(process, psutil.Process.suspend)
        statuses = [run.returncode for run, _ in runs]
        assert not any(statuses), f"The programs ended with the statuses {statuses}."
        return [json.loads(run.communicate()[0]) for run, _ in runs]


def main() -> None:
    commit, tree, workers = sys.argv[1] if sys.argv[1:] else RELEASE, graybox.load(TREE), cores()
    shares = [range(first, GAMES, workers) for first in range(workers)]
    games = list(interleave([partial(games_of, tree, share) for share in shares]))
    with before_and_now(commit) as (before, now), TemporaryDirectory() as folder:
        (games_file := Path(folder, "games.json")).write_text(json.dumps(games))
        programs = [(EVALUATING, before), (EVALUATING, now), (REPLAYING, now), (STEPPING, now)]
        answers = in_turns(programs, str(games_file))
    (old, old_returns), (new, new_returns), (bare, steps), (_, stepping) = answers
    assert old_returns == new_returns, "The two commits play different games."

    def report(title: str, baseline: float) -> float:
        own, earlier, added = (1e6 * s / steps for s in (baseline, old - baseline, new - baseline))
        print(
            f"{title}: {own:.0f} µs a step. {commit} adds {earlier:.0f} µs and this code adds "
            f"{added:.0f} µs, which is {added / earlier:.2f} times as much."
        )
        return float(added / earlier)

    print(f"{GAMES} games of {TREE} on {workers} cores, with {steps:,} steps in all")
    ratio = report("The bare emulator", bare)
    report("Its steps alone, with no screen, reset or start-up", stepping)
    sys.exit(ratio > MOST_RATIO)


if __name__ == "__main__":
    main()
