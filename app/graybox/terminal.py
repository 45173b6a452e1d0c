"""Messages and progress bars on stderr, for the command line and the Python API."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import typer
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    TaskID,
    TextColumn,
    TimeRemainingColumn,
)
from rich.progress import Progress as Bars

from graybox.progress import Progress

_LOG_SECONDS = 30


_PIPE_WIDTH = 400  # A script that reads a table needs each ref on one line.


def console(*, stderr: bool = False) -> Console:
    # Markup is off, so that a name in brackets stays text.
    result = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not result.is_terminal:
        result.width = _PIPE_WIDTH
    return result


def tell(message: str) -> None:
    typer.echo(message, err=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Yield a `Progress` that shows a bar for each task on a terminal.

    In a log, it prints a line twice a minute and as each task ends.
    """
    stderr = console(stderr=True)
    if not stderr.is_terminal:
        yield _progress_lines()
        return
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        TextColumn("{task.fields[note]}", markup=False),
    )
    tasks: dict[str, TaskID] = {}
    with Bars(*columns, console=stderr, refresh_per_second=4) as bars:

        def advance(task: str, done: int, total: int, note: str = "") -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(task, total=total, completed=done, note=note)
            bars.update(tasks[task], completed=done, note=note)

        yield advance


def _progress_lines() -> Progress:
    printed_at = -float("inf")
    finished: set[str] = set()

    def advance(task: str, done: int, total: int, note: str = "") -> None:
        nonlocal printed_at
        if task in finished or (done < total and time.monotonic() - printed_at < _LOG_SECONDS):
            return
        if done == total:
            finished.add(task)
        printed_at = time.monotonic()
        tell(f"{task}: {done:,}/{total:,} {note}".rstrip())

    return advance
