"""The rules of docs/architecture.md that import-linter cannot hold."""

import ast
import re
from collections import Counter

from helpers import ROOT

PACKAGE = ROOT / "app/graybox"
SOURCES = {path.relative_to(PACKAGE): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
ASKS_A_KIND = re.compile(
    r"""isinstance\(.*\b(?!EnvSpec)\w+(Spec|Space|Actions|View)\b
    | (space\.(kind|loss)|view\.form)\b
    | \bdomain\)?\ (==|!=|not\ in)\ | \[env\.domain\] | get\(.*\.domain
    | \b(is_atari|has_named_views)\(
    | (if|not)\ .*\.(has_discrete_actions|reads_as_text|features|bounds|planes)\b(?![.,)(])
    | (if|bool\().*\b(test_images|image_size)\b | card\.env\.test_image_size$""",
    re.VERBOSE,
)


def kind_questions():
    return [
        f"{path}: {line.strip()}"
        for path, source in SOURCES.items()
        if path.parts[0] not in ("spaces", "envs", "views")
        for line in source.splitlines()
        if ASKS_A_KIND.search(line)
    ]


def test_few_lines_ask_what_kind_of_space_environment_or_view_they_have():
    assert 0 < len(kind_questions()) < 40, "\n".join(kind_questions())


def test_each_public_class_name_has_one_meaning():
    bodies = (ast.parse(source).body for source in SOURCES.values())
    names = Counter(node.name for body in bodies for node in body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []


def test_only_a_fitters_own_module_spells_its_name():
    spelt = {
        path.stem
        for path, source in SOURCES.items()
        if re.search(r'"(sdt|ant|cart|oblique)"', source)
    }
    assert spelt == {"sdt", "ant", "cart", "oblique"}
