"""Memory and time of recording and distilling 1,000,000 Atari steps, beside 100,000."""

import subprocess
import sys
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import psutil

SIZES = (100_000, 1_000_000)
MOST_BYTES, MOST_RATIO = 2e9, 11


def run(command: str, storage: str) -> tuple[float, int]:
    """Its seconds, and the peak of the resident memory of all its processes together."""
    words = [sys.executable, "-m", "graybox", *command.split(), "--storage", storage]
    began, peak = time.perf_counter(), 0
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as gray:
        parent = psutil.Process(gray.pid)
        while gray.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.1)
    if gray.returncode:
        sys.exit(f"gray {command} failed.")
    return time.perf_counter() - began, peak


def main() -> None:
    totals, peaks = [], []
    for steps in SIZES:
        with TemporaryDirectory(prefix=".benchmark-", dir=".") as storage:
            # DAgger's rounds play as many steps at either size, which would flatter the ratio.
            costs = {
                "record": run(f"generate mspacman-oracle {steps} --name games", storage),
                "sdt": run("distill games sdt --rounds 0", storage),
                "ant": run("distill games ant --rounds 0 --max-leaves 3", storage),
            }
        parts = (f"{task} {s:.0f} s, {size / 1e9:.2f} GB" for task, (s, size) in costs.items())
        print(f"{steps:,} steps: {'; '.join(parts)}")
        totals.append(costs["record"][0] + costs["sdt"][0])
        peaks += [size for _, size in costs.values()]
    ratio = totals[1] / totals[0]
    print(f"Recording and an sdt: ten times the steps take {ratio:.1f} times as long")
    print(f"Peak memory: {max(peaks) / MOST_BYTES:.2f} of 2 GB")
    sys.exit(ratio > MOST_RATIO or max(peaks) >= MOST_BYTES)


if __name__ == "__main__":
    main()
