"""Killing a writer at a chosen moment, whichever way it writes its files.

Python's audit hooks announce each operation on a file, and the writer is killed just before one.
A limit on the size of files has the system kill it partway through a file's bytes.
"""

import gc
import os
import resource
import signal
import sys
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

_CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link", "os.truncate"}


@dataclass(frozen=True)
class Moment:
    operations: int
    """The number of operations on files that have begun."""
    size: int | None = None
    """The bytes that a file may then reach, or None for a kill before that operation."""


def _sizes():
    """Return the size of each file under the working directory, apart from locks."""
    sizes = {}
    for parent, _, names in os.walk("."):
        for path in (Path(parent, name) for name in names if not name.endswith(".lock")):
            try:
                sizes[path] = path.lstat().st_size
            except FileNotFoundError:
                continue  # A worker of the Lab has just moved it.
    return sizes


def rehearse(write, pipe):
    """Let `write` finish, and send each moment at which it had changed the files in part.

    A moment within a file has the size at which that file is whole.
    """
    states = [_sizes()]
    _before_each_operation(lambda _: states.append(_sizes()))
    write()
    states, moments = [*states, _sizes()], []
    for operations, (old, new) in enumerate(pairwise(states)):
        # A file that appears while another goes has been moved, and not written.
        if old.keys() <= new.keys():
            grown = [size for path, size in new.items() if size != old.get(path, 0)]
            moments += [Moment(operations, max(grown))] if any(grown) else []
        if new not in (old, states[0], states[-1]):
            moments.append(Moment(operations + 1))
    pipe.send(moments)


def die_while(write, moment):
    """Run `write`, and kill this process at that moment, or at the first chance after it."""

    def on_operation(operations):
        if operations == moment.operations and moment.size is not None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (moment.size, moment.size))
        elif operations >= moment.operations:
            os.kill(os.getpid(), signal.SIGKILL)

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # Python would raise an error, and tidy up.
    on_operation(0)
    _before_each_operation(on_operation)
    write()
    os.kill(os.getpid(), signal.SIGKILL)


def _before_each_operation(call):
    operations = 0

    def hook(event, arguments):
        nonlocal operations
        if event in _CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            operations += 1
            call(operations)

    sys.dont_write_bytecode = True  # Only the first run would do that, and so count otherwise.
    gc.disable()  # It would copy every page that this process shares with its parent.
    sys.addaudithook(hook)
