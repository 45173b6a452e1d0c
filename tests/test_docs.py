import re

import pytest
import typer
from helpers import ROOT

import graybox
from graybox.cli.main import app
from graybox.settings.verbs import Hosting
from graybox.store.storage import Storage
from graybox.web.app import create_app

PAGES = [*ROOT.glob("docs/*.md"), *(ROOT / f"{d}/README.md" for d in (".", "models", "storage"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)
COMMANDS = typer.main.get_command(app).commands


def test_the_manual_and_the_command_line_have_the_same_commands():
    assert set(re.findall(r"(?:`|^|/)gray ([a-z][a-z-]*)", MANUAL, re.M)) == set(COMMANDS)


def test_every_flag_in_the_manual_exists():
    options = [option for command in COMMANDS.values() for option in command.params]
    flags = {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", MANUAL)) <= {*flags, "--help"}


def test_the_manual_has_every_public_function_and_json_route():
    routes = [
        rule.rule.partition("<")[0]
        for rule in create_app(Storage(), Hosting()).url_map.iter_rules()
    ]
    for name in [*graybox.__all__, *(route for route in routes if route.startswith("/api"))]:
        assert f"`{name}" in MANUAL


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_the_python_example_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.S)[1], {})
    assert capsys.readouterr().out.startswith("if velocity > ")
    assert graybox.load("pump").leaves == 2
