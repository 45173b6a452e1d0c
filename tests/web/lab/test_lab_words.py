"""The Lab names remedies by its own fields and tabs."""

import ast
import re
from html import unescape

import pytest
from helpers import ROOT

from graybox.settings.verbs import ServerSettings
from graybox.store.storage import Storage
from graybox.web.app import create_app
from graybox.web.lab.lab_words import in_lab_words

PACKAGE = ROOT / "app/graybox"
NOT_IN_THE_LAB = (
    *("api", "cli", "exports", "replay", "web"),
    *("captions", "next_steps", "ray_executor", "rename_kinds"),
)


def texts_in(node):
    """Yield the texts of a module, but for its docstrings. A value in one reads as "it"."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(own.value if isinstance(own, ast.Constant) else "it" for own in node.values)
    elif isinstance(node, ast.Constant):
        yield str(node.value)
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from texts_in(child)


def messages():
    for path in PACKAGE.rglob("*.py"):
        if not {path.relative_to(PACKAGE).parts[0], path.stem}.intersection(NOT_IN_THE_LAB):
            yield from texts_in(ast.parse(path.read_text("utf-8")))


def test_no_message_that_can_reach_the_lab_names_what_it_lacks():
    page = unescape(create_app(Storage(), ServerSettings()).test_client().get("/lab").text)
    labels = set(re.findall(r"<label for=[^>]*>([^<]*)", page))
    advice = re.compile(r"(?<![\w-])--[a-z]|`gray ")
    advising = [text for text in messages() if advice.search(text) and "." in text]
    assert len(advising) > 100
    for text in map(in_lab_words, advising):
        # Only the command that starts the server can give it a user's module.
        assert not advice.search(re.sub("`gray web[^`]*`", "", text)), text
        assert set(re.findall("“(.*?)”", text)) <= labels, text
    assert not advice.search(page)


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("Put it back, or pass --rounds 0 to copy.", "Put it back, or set “Rounds” to 0 to copy."),
        ("Pass another --seed. Leave --view out.", "Set another “Seed”. Leave “View” out."),
        ("It has none. Pass --env ID.", "It has none. Set “Environment”."),
        ("No. `gray explain` makes one.", "No. The tab Explain makes one."),
        (
            "Let `gray explain ORACLE --view objects` search.",
            "Let the tab Explain with “View” set to objects search.",
        ),
        (
            "Put what VecNormalize.save() wrote at a/b.pkl, or pass --stats FILE.",
            "Drop the agent together with the .pkl file that VecNormalize.save() wrote.",
        ),
        ("Pass --import my.envs.", "Restart the server as `gray web --import my.envs`."),
        ("max_leaves must be a whole number.", "“Max leaves” must be a whole number."),
        ("a--seed and --unknown stay.", "a--seed and --unknown stay."),
    ],
)
def test_a_remedy_is_reworded(message, reworded):
    assert in_lab_words(message) == reworded


def test_an_experiments_remedy_names_its_key():
    assert in_lab_words("Lower --max-leaves.", str) == "Lower “max_leaves”."
