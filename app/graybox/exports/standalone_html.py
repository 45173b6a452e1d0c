"""A page that holds every file that the served one links to, and so opens offline."""

import json
import re
from base64 import b64encode
from itertools import chain
from typing import Any

from jinja2 import Environment, FileSystemLoader

from graybox import bundled_files

_TYPES = {
    "js": "text/javascript;charset=utf-8",
    "css": "text/css;charset=utf-8",
    "svg": "image/svg+xml;charset=utf-8",
    "png": "image/png",
}
_RELATIVE_IMPORT = re.compile(r'(?<=from ")\.\.?/(?:vendor/)?')


def standalone_html(template: str, **context: Any) -> bytes:
    templates = Environment(loader=FileSystemLoader(bundled_files.TEMPLATES), autoescape=True)
    page = templates.get_template(template).render(
        modules=json.dumps({"imports": _modules()}),
        embedded=lambda name: data_url(name, (bundled_files.STATIC / name).read_bytes()),
        **context,
    )
    return page.encode()


def _modules() -> dict[str, str]:
    """An import map of every script. A module in a data URL cannot import by a relative path."""
    scripts = chain(*(bundled_files.STATIC.glob(f"{folder}/*.js") for folder in ("js", "vendor")))
    sources = {path.name: path.read_text("utf-8") for path in sorted(scripts)}
    return {
        name: data_url(name, _RELATIVE_IMPORT.sub("", source).encode())
        for name, source in sources.items()
    }


def data_url(name: str, content: bytes) -> str:
    return f"data:{_TYPES[name.split('.')[-1]]};base64,{b64encode(content).decode()}"
