"""A grid of equal steps on one worker and on two, and the same study again."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

GOAL = 1.7
EXPERIMENT = """
[[oracles]]
env = "Acrobot-v1"
algo = "PPO"
steps = "100k"
seeds = 8
"""


def seconds(folder: Path, workers: int) -> float:
    command = [sys.executable, "-m", "graybox", "run", "grid.toml", "--workers", str(workers)]
    began = time.perf_counter()
    subprocess.run(
        [*command, "--storage", str(workers)], cwd=folder, check=True, capture_output=True
    )
    return time.perf_counter() - began


if __name__ == "__main__":
    with TemporaryDirectory() as place:
        (Path(place) / "grid.toml").write_text(EXPERIMENT)
        one, two, again = (seconds(Path(place), workers) for workers in (1, 2, 2))
    print(
        f"One worker: {one:.1f} s. Two: {two:.1f} s, {one / two:.2f} times as fast (goal {GOAL})."
    )
    print(f"Again, with every step reused: {again:.1f} s, {again / two:.3f} of that.")
