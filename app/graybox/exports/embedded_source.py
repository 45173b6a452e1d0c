"""The source of Graybox's own modules, in a form that runs inside an exported file."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files


def embedded_source(package: str, modules: Iterable[str]) -> tuple[list[str], str]:
    """Return the imports that some modules need from outside Graybox, and the rest of their source.

    The modules come to share one namespace, so each must follow those that it imports.
    """
    imports, bodies = list[ast.stmt](), []
    for module in modules:
        source = (files(package) / f"{module}.py").read_text("utf-8")
        parsed = ast.parse(source)
        imports += filter(_is_import, parsed.body)
        title = [f"# {line}".rstrip() for line in (ast.get_docstring(parsed) or "").splitlines()]
        bodies.append("\n".join([*title, *source.splitlines()[imports[-1].end_lineno :]]))
    return _foreign_imports(imports), "\n\n\n".join(bodies)


def _is_import(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return ast.unparse(statement.test) == "TYPE_CHECKING"
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _foreign_imports(statements: list[ast.stmt]) -> list[str]:
    """Spell what the statements import from outside Graybox, with one line for each module."""
    whole = {ast.unparse(each) for each in statements if isinstance(each, ast.Import)}
    names: dict[str, set[str]] = defaultdict(set)
    for each in statements:
        if isinstance(each, ast.ImportFrom) and not str(each.module).startswith("graybox."):
            names[str(each.module)].update(map(ast.unparse, each.names))
    parts = [f"from {module} import {', '.join(sorted(own))}" for module, own in names.items()]
    return [*sorted(whole), *sorted(parts)]
