"""How fast and in how much memory a log is imported, beside Arrow's bare read of the same file.

Each import is a whole `gray import`, in a process of its own. Pass `--quick` to leave out the
files at the limit, which take a few minutes.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from graybox.pipeline.importing.file_checks import MAX_BYTES
from graybox.spaces.arrays import Array

ROWS, FEATURES, EPISODE_STEPS = 1_000_000, 10, 200
MOST_READS, MOST_BYTES, MOST_BYTES_AT_LIMIT = 3, 600e6, 3e9
RUNS, BLOCK_ROWS = 7, 10_000
BARE_READ = """
import sys, time, pyarrow.csv
began = time.perf_counter()
pyarrow.csv.read_csv(sys.argv[1])
print(time.perf_counter() - began)
"""

Draw = Callable[[np.random.Generator, tuple[int, int]], Array]


def write_log(path: Path, draw: Draw, features: int, rows: int, *, episodes: bool = True) -> Path:
    """Write up to `rows` rows, within the limit on a file. A child inherits this process's peak
    of memory, so the rows are written in blocks."""
    rng, titles = np.random.default_rng(0), [f"f{number}" for number in range(features)]
    with path.open("w") as file:
        file.write(",".join([*titles, "action", *["reward", "episode"] * episodes]) + "\n")
        for first in range(0, rows, BLOCK_ROWS):
            states = draw(rng, (min(BLOCK_ROWS, rows - first), features)).tolist()
            block = "".join(
                f"{','.join(map(str, state))},{int(state[0] > 0)}"
                + f",1,{row // EPISODE_STEPS}" * episodes
                + "\n"
                for row, state in enumerate(states, first)
            )
            if file.tell() + len(block) > MAX_BYTES:
                break
            file.write(block)
    return path


def imported(path: Path) -> tuple[float, int]:
    """Return the seconds and the peak bytes of an import."""
    with TemporaryDirectory(dir=path.parent) as storage:
        command = [sys.executable, "-m", "graybox", "import", str(path), "--storage", storage]
        began = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
            _, status, usage = os.wait4(child.pid, 0)
            assert child.stderr
            assert status == 0, child.stderr.read().decode()
        return time.perf_counter() - began, usage.ru_maxrss * 1024


def bare_read(path: Path) -> float:
    return float(subprocess.check_output([sys.executable, "-c", BARE_READ, path]))


def doubles(rng: np.random.Generator, shape: tuple[int, int]) -> Array:
    return rng.normal(size=shape)


def decimals(rng: np.random.Generator, shape: tuple[int, int]) -> Array:
    return rng.normal(size=shape).round(3)


def digits(rng: np.random.Generator, shape: tuple[int, int]) -> Array:
    return rng.integers(10, size=shape)


def a_million_rows(folder: Path, draw: Draw) -> bool:
    large = write_log(folder / "large.csv", draw, FEATURES, ROWS)
    tiny = write_log(folder / "tiny.csv", draw, FEATURES, 100)
    runs = [(bare_read(large), imported(tiny)[0], *imported(large)) for _ in range(RUNS)]
    read, start_up, seconds, peak = map(median, zip(*runs, strict=True))
    ratio = seconds / (read + start_up)
    print(
        f"{ROWS:,} rows of {draw.__name__}, {large.stat().st_size / 1e6:.0f} MB: {seconds:.2f} s "
        f"and {peak / 1e6:.0f} MB. Bare read {read:.2f} s, start-up {start_up:.2f} s.\n"
        f"  {ratio:.2f} times their sum (at most {MOST_READS}), and "
        f"{(seconds - start_up) / read:.2f} bare reads after start-up"
    )
    return bool(ratio <= MOST_READS and peak < MOST_BYTES)


def at_the_limit(folder: Path, draw: Draw, features: int, *, episodes: bool) -> bool:
    path = write_log(folder / "large.csv", draw, features, 10**9, episodes=episodes)
    seconds, peak = imported(path)
    print(
        f"{path.stat().st_size / 1e6:.0f} MB of {draw.__name__} in {features} features, "
        f"{'with' if episodes else 'without'} episodes: {seconds:.1f} s and {peak / 1e6:,.0f} MB, "
        f"{peak / MOST_BYTES_AT_LIMIT:.2f} of the limit"
    )
    return peak < MOST_BYTES_AT_LIMIT


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        passes = [a_million_rows(folder, draw) for draw in (doubles, decimals)]
        if "--quick" not in sys.argv:
            passes += [
                at_the_limit(folder, doubles, FEATURES, episodes=True),
                at_the_limit(folder, decimals, FEATURES, episodes=False),
                at_the_limit(folder, decimals, 2, episodes=True),
                at_the_limit(folder, digits, FEATURES, episodes=False),
            ]
    sys.exit(not all(passes))


if __name__ == "__main__":
    main()
