"""A room's visitors are not told where the server keeps its files."""

import os
import re
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from graybox import bundled_files
from graybox.store.storage import Storage

Discretion = Callable[[str], str]


def without_folders(storage: Storage) -> Discretion:
    """Return what blanks each `path` in JSON, and cuts the server's folders from other paths."""
    own = (storage.root, storage.root.resolve(), bundled_files.MODELS.parent, Path.cwd())
    folders = {*own, Path.home(), Path(sys.prefix), Path(tempfile.gettempdir())}
    names = sorted((str(one) for one in folders if one != one.parent), key=len, reverse=True)
    # JSON doubles the backslashes of a Windows path.
    folder = "|".join(re.escape(name + os.sep).replace(r"\\", r"\\+") for name in names)
    # A page's own links begin with a slash too.
    at_start = r'(?:(?<![\w/])(?<!=")|(?<=\\n))'
    return partial(re.compile(rf'(?<="path":")(?:{folder})[^"]*|{at_start}(?:{folder})').sub, "")
