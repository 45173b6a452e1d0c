"""A standalone page holds every file that the served page links to, so it opens offline."""

import posixpath
import re
from base64 import b64encode
from typing import Any

from jinja2 import Environment, FileSystemLoader

from graybox import bundled_files

_TYPES = {
    "js": "text/javascript;charset=utf-8",
    "css": "text/css;charset=utf-8",
    "svg": "image/svg+xml;charset=utf-8",
    "png": "image/png",
}
# This matches `import "./a.js"`, and the end of an import or an export that names its source.
# A JSDoc `@import` begins no line, so a module that only lends types is left out.
_RELATIVE_IMPORT = re.compile(
    r'^((?:import|export)\b[^;"()=]*?\bfrom |import )"(\.\.?/[^"]+)"', re.MULTILINE
)


def render_inlined(template: str, **context: Any) -> bytes:
    templates = Environment(loader=FileSystemLoader(bundled_files.TEMPLATES), autoescape=True)
    page = templates.get_template(template).render(
        import_map=_import_map,
        embedded=lambda name: data_url(name, (bundled_files.STATIC / name).read_bytes()),
        **context,
    )
    return page.encode()


def _import_map(entries: list[str]) -> dict[str, dict[str, str]]:
    """Map the entry modules, and all that they import, to data URLs.

    Each module is named by its path under `static`.
    """
    urls: dict[str, str] = {}
    waiting = list(entries)
    while waiting:
        if (name := waiting.pop()) not in urls:
            source, imported = _with_bare_imports(name)
            urls[name] = data_url(name, source.encode())
            waiting += imported
    return {"imports": urls}


def _with_bare_imports(name: str) -> tuple[str, list[str]]:
    """Return a module's source with its relative imports made bare, and the names that it imports.

    A module in a data URL cannot import by a relative path.
    """
    imported = []

    def resolve(match: re.Match[str]) -> str:
        imported.append(posixpath.normpath(posixpath.join(posixpath.dirname(name), match[2])))
        return f'{match[1]}"{imported[-1]}"'

    return _RELATIVE_IMPORT.sub(resolve, (bundled_files.STATIC / name).read_text("utf-8")), imported


def data_url(name: str, content: bytes) -> str:
    return f"data:{_TYPES[name.split('.')[-1]]};base64,{b64encode(content).decode()}"
