"""The folders that ship with Graybox."""

from importlib.resources import files
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package. A checkout has them at its top level.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parents[1]

MODELS = _ROOT / "models"
STATIC = _ROOT / "static"
TEMPLATES = _ROOT / "templates"


def plotly_script() -> Path:
    return Path(str(files("plotly") / "package_data" / "plotly.min.js"))
