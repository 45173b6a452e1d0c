"""The modules that a user asked for with `--import`. No file or request ever names one."""

import importlib
import sys
from pathlib import Path

from graybox.errors import GrayboxError

# This list belongs to the process, as `sys.modules` does.
_imported: list[str] = []


def import_user_module(module: str) -> None:
    """Import a module by its name, looking in the working directory too, or by its `.py` file."""
    path = Path(module)
    folder, name = (path.parent, path.stem) if path.suffix == ".py" else (Path(), module)
    if (search_path := str(folder.absolute())) not in sys.path:
        sys.path.insert(0, search_path)
    importlib.invalidate_caches()
    try:
        importlib.import_module(name)
    except Exception as error:
        raise GrayboxError(
            f"Importing {module} failed: {type(error).__name__}: {error}. Give a module that "
            "Python can import from this folder, or the path of a .py file."
        ) from error
    if name not in _imported:
        _imported.append(name)


def imported_modules() -> tuple[str, ...]:
    return tuple(_imported)


def is_user_module(module: str) -> bool:
    """Tell whether this is a module that the user imported, or a loaded part of one."""
    return module in sys.modules and any(f"{module}.".startswith(f"{name}.") for name in _imported)
