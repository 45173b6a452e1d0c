"""A real `gray web` on a free port, for the benchmarks that need a server."""

import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

GRAY = [sys.executable, "-m", "graybox"]


@contextmanager
def serving(*flags: str, environment: Mapping[str, str] | None = None) -> Iterator[tuple[str, int]]:
    """Yield the link that the server prints, and the id of its process."""
    words = [*GRAY, "web", "--no-browser", "--port", "0", *flags]
    with subprocess.Popen(words, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[3], server.pid
        finally:
            server.terminate()
