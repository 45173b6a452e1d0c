"""How long `gray --help` takes, beside a Python that does nothing and one that imports PyTorch."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

TARGET_SECONDS = 0.5


def seconds_of(*command: str | Path, runs: int) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return median(times)


def main() -> None:
    gray = seconds_of(Path(sys.executable).with_name("gray"), "--help", runs=11)
    bare = seconds_of(sys.executable, "-c", "pass", runs=11)
    torch = seconds_of(sys.executable, "-c", "import torch", runs=3)
    print(f"gray --help: {gray:.2f} s, {gray / TARGET_SECONDS:.2f} of the {TARGET_SECONDS} s limit")
    print(f"  {gray / bare:.1f} times a bare Python, {gray / torch:.2f} times importing PyTorch")
    sys.exit(gray >= TARGET_SECONDS)


if __name__ == "__main__":
    main()
