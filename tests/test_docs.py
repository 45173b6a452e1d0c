import re
import shlex

import pytest
import typer
from helpers import ROOT, gray, members_of, write_bars, write_zip

import graybox
from graybox.cli.main import make_app
from graybox.settings.verbs import ServerSettings
from graybox.store.storage import Storage
from graybox.web.app import create_app

PAGES = [*ROOT.glob("docs/*.md"), *(ROOT / f"{d}/README.md" for d in (".", "models", "storage"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)
COMMANDS = typer.main.get_command(make_app()).commands
BRIEFLY = {
    "explain": "--effort 0.01 --keep 0 --no-refine --max-leaves 2 --episodes 2",
    "distill": "--rounds 0 --epochs 1",
    "evaluate": "--episodes 1",
    "audit": "--episodes 2",
    "compare": "--episodes 3",
    "record": "--steps 2",
}


def test_the_manual_and_the_command_line_have_the_same_commands():
    assert set(re.findall(r"(?:`|^|/)gray ([a-z][a-z-]*)", MANUAL, re.M)) == set(COMMANDS)


def test_every_flag_in_the_manual_exists():
    options = [option for command in COMMANDS.values() for option in command.params]
    flags = {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", MANUAL)) <= {*flags, "--help", "--no-deps"}


def test_the_manual_has_every_public_function_and_json_route():
    routes = [
        rule.rule.partition("<")[0]
        for rule in create_app(Storage(), ServerSettings()).url_map.iter_rules()
    ]
    for name in [*graybox.__all__, *(route for route in routes if route.startswith("/api"))]:
        assert f"`{name}" in MANUAL


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        there = page.parent / (target or page.name)
        assert there.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", there.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def commands_of(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S))
    return re.findall(r"^(?:\.venv/bin/)?gray (.*)", blocks, re.M)


@pytest.mark.parametrize("page", [*filter(commands_of, PAGES)], ids=lambda page: page.name)
@pytest.mark.slow
def test_a_pages_commands_run_in_order(page, samples, tmp_path, monkeypatch):
    """With little work each. A server would not return, and tests/web starts real ones."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("graybox.web.server.serve", lambda *_, **__: None)
    agent = members_of(samples / "oracle.zip")
    write_zip("agent.zip", {name: agent[name] for name in ("data", "policy.pth")})
    (samples / "rules.safetensors").rename(samples / "my-tree.safetensors")
    write_bars(tmp_path / "downloads/bars").rename("downloads/mnist")
    (tmp_path / "examples").mkdir()
    (tmp_path / "examples/quick.toml").write_text('episodes = 3\n[[oracles]]\nuse = "oracle"')
    for command in commands_of(page):
        words = shlex.split(re.sub(r"\b\d+k\b", "300", command))
        result = gray(*words, *BRIEFLY.get(words[0], "").split())
        assert result.code == 0, (command, result.err)


def python_of(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


@pytest.mark.slow
def test_the_example_of_a_function_as_an_agent_runs(capsys):
    [example] = python_of("docs/importing.md")
    exec(example, {})
    assert capsys.readouterr().out.startswith("if velocity > ")
    assert graybox.load("pump").leaves == 2


def test_the_apis_examples_run_in_order(capsys):
    exec("".join(python_of("docs/api.md")), {})
    assert capsys.readouterr().out in (ROOT / "docs/api.md").read_text("utf-8")


def test_the_first_tutorial_shows_what_its_command_prints():
    page = (ROOT / "docs/first-steps.md").read_text("utf-8")
    [(command, shown)] = re.findall(r"```console\n\$ gray (.*?)\n(.*?)```", page, re.S)
    assert gray(*shlex.split(command)).out.strip() == shown.strip()


def test_the_readmes_figures_are_those_of_the_gallerys_cards():
    cards = {card["ref"]: card for card in gray("list", "gallery", "--json").json}
    readme = (ROOT / "README.md").read_text("utf-8").replace("\N{MINUS SIGN}", "-")
    rows = re.findall(r"^\| [^|]+ \| `([\w-]+)` \| (.*) \|$", readme, re.M)
    assert rows
    for name, row in rows:
        tree = cards[f"gallery/{name}"]
        # The viewer's header gives the search's fidelity, which a tree on pixels does not have.
        if tree.get("search"):
            fidelity = tree["search"]["verdict"]["fidelity"]
        else:
            fidelity = tree["audit"]["fidelity"]["overall"]["mean"]
        scores = [model["score"]["mean"] for model in (cards[tree["oracle"]], tree)]
        figures = [*scores, fidelity, tree["leaves"], tree["complexity"]["numbers"]]
        for cell, figure in zip(row.replace(" %", "").split(" | "), figures, strict=True):
            assert cell == f"{figure:,.{len(cell.partition('.')[2])}f}", name
        assert tree["score"]["mode"] == "hard"


def test_every_picture_is_shown_and_described():
    shown = set(re.findall(r"!\[[^\]]+\]\((?:docs/)?pictures/(.*?)\)", MANUAL))
    assert shown == {picture.name for picture in (ROOT / "docs/pictures").iterdir()}
