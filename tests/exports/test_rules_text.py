"""The text export is a format: `gray import` reads it back, also as people type it."""

import re
from dataclasses import replace

import numpy as np
import pytest
from any_space import ACTIONS, any_space, tree_on
from helpers import ROOT, TAXI, gray, needs_gallery_taxi
from msgspec import structs

import graybox
from graybox.envs.resolving import resolve_env
from graybox.errors import GrayboxError
from graybox.exports.text_json_dot import as_text
from graybox.pipeline.importing.rules import MAX_RULES_BYTES
from graybox.store.entries import Entry
from graybox.store.logs.readers.formats import is_log
from graybox.store.tree_file import tree_id
from graybox.trees.reading.assembling import assembled, blank_tree
from graybox.trees.reading.rules import RulesReader
from graybox.trees.tree_shape import TreeShape
from graybox.trees.wording import wording_of
from graybox.views.feature_steps import Recent
from graybox.views.named_views import plain_view

GALLERY = [
    path.stem
    for path in sorted((ROOT / "models").glob("*.safetensors"))
    if Entry(path, None).card.view.features(Entry(path, None).card.env)
]
RULES = """\
if spin + 10 · angle > 0.5:
    Push right
elif position > -1.5 m:
    Push left
else:
    Push right
"""
AWKWARD = [
    *("if", "else", "else:", "elif x", "not", "and", "or b", "then", "is", "is not", "one of"),
    *("x", "X", "y", "x - y", "x + y", "-x", "2", "2 x", "1e3", "0.5", "x > 1", "a, else b", "a,b"),
    *("#1", "a # b", "// c", "(a)", "[a]", "a:", "a.", "a`b", "`", '"q"', "it's", "a_b", "a b"),
    *("the highest of", "return x", "return", "速度", "ß", "%", "·", "x · 2", "\N{MINUS SIGN}"),
    *(
        "v (m)",
        "v (s)",
        "m",
        "w (and)",
        "u (#)",
        "t (1)",
        "__import__('os')",
        "</script>",
        "leaf 1",
    ),
]
ORDINARY = ["x", "X", "x y", "x_y", "x-y", "y", "e5", "m", "x 2", "it's", "leaf 1", "speed", "sped"]


def read(text, env="CartPole-v1", view=None):
    env = resolve_env(env) if isinstance(env, str) else env
    view = view or plain_view(env).readable(env)
    return assembled(RulesReader(env, view).read(text, "rules").root, blank_tree(env, view))[0]


def states_for(tree, count=1500):
    """States of random play, and the same with noise on what is no whole number."""
    rng, engine, rows = np.random.default_rng(0), tree.env.make_engine(), []
    if tree.examples:
        rows = list(tree.examples.observations[:count])
    for game in range(0 if rows else 12):
        steps, observe = tree.env._random_play(engine, game), tree.view.start()
        rows += [observe(step.frame) for step in [*steps, engine.reset(game)]]
    states = np.array(rows)[rng.integers(len(rows), size=count)]
    states = np.vstack([states, rng.permuted(states, axis=0)])
    is_real = np.array([not feature.whole for feature in tree.features])
    return np.vstack([states, states + rng.normal(size=states.shape) * tree.spread * is_real])


def assert_same_moves(tree, other, states):
    legal = None
    if tree.env.masked:
        legal = np.random.default_rng(1).random((len(states), tree.env.action_space.size)) < 0.5
    own, theirs = (each.decide(states, [], legal) for each in (tree, other))
    np.testing.assert_array_equal(own.actions, theirs.actions)
    np.testing.assert_array_equal(own.ends, theirs.ends)


@pytest.mark.parametrize(
    "name",
    [pytest.param(own, marks=needs_gallery_taxi) if own == "taxi-tree" else own for own in GALLERY],
)
def test_each_gallery_tree_on_features_comes_back_with_its_moves_and_its_numbers(name, tmp_path):
    tree, path = graybox.load(name), tmp_path / "rules.txt"
    assert gray("export", name, "--output", path).code == 0

    back = graybox.load(gray("import", path, "--like", name, "--json").json["ref"])

    states = states_for(tree)
    assert_same_moves(tree, back, states)
    assert_same_moves(tree, read(path.read_text("utf-8"), tree.env, tree.view), states)
    assert as_text(back) == as_text(tree)
    assert "`" not in as_text(tree)
    assert (back.lineage.parent, back.lineage.oracle) == (tree.id, tree.lineage.oracle)


def test_the_comments_give_the_numbers_of_the_viewer():
    tree = graybox.load("lunarlander-tree")
    wording = wording_of(tree)
    lines = [line.strip().removeprefix("el") for line in as_text(tree).splitlines()]

    for node in range(tree.shape.inner):
        assert f"if {wording.question(node)}:  # question {node + 1}" in lines
    for leaf in range(tree.leaves):
        assert f"{wording.leaf(leaf)[0]}  # leaf {leaf + 1}" in lines


def renamed(env, pool, rng):
    def names(count):
        return rng.choice(pool, count, replace=False).tolist()

    def titles(counts):
        return [
            f"{name}={'/'.join(label.replace('/', '!') for label in names(count))}"
            if count
            else name
            for name, count in zip(names(len(counts)), counts, strict=True)
        ]

    space, actions = env.observation_space, env.action_space
    labels = [len(own.labels) * rng.integers(2) for own in space.quantities] or [0] * space.shape[0]
    options = list(actions.groups) if actions.shape and actions.groups else [0] * actions.size
    return env.with_names(titles(labels), titles(options))


@pytest.mark.parametrize("does", ACTIONS)
@pytest.mark.parametrize("sees", ["matrix", "dict"])
def test_random_trees_with_awkward_names_come_back(sees, does):
    for seed in range(3):
        rng = np.random.default_rng([seed, len(sees), len(does)])
        env = any_space(sees, does, masked=does != "box" and seed % 2 == 1)
        env = renamed(env, ORDINARY if seed % 3 == 2 else AWKWARD, rng)
        view = plain_view(env).then(Recent(2)) if seed % 4 == 1 else plain_view(env)
        tree = tree_on(env, view.readable(env), seed, linear=rng.random() < 0.25)
        # Numbers that are not in reading order must survive too.
        shape = TreeShape.full(0)
        while shape.leaves < tree.leaves:
            shape = shape.split(rng.integers(shape.leaves))
        tree = replace(tree, shape=shape)

        assert_same_moves(tree, read(as_text(tree), env, tree.view), states_for(tree, 100))


TYPED = {
    "tabs": RULES.replace("    ", "\t"),
    "no indents": RULES.replace("    ", ""),
    "all indented": "".join(f"  {line}\n" for line in RULES.splitlines()),
    "capitals": RULES.upper(),
    "star": RULES.replace(" · ", "*"),
    "cross": RULES.replace("·", "\N{MULTIPLICATION SIGN}"),
    "factor last": RULES.replace("10 · angle", "angle * 10"),
    "unicode minus": RULES.replace("-", "\N{MINUS SIGN}"),
    "no unit": RULES.replace(" m:", ":"),
    "the unit of its first term": RULES.replace("0.5:", "0.5 rad/s:"),
    "no colons": RULES.replace(":", ""),
    "then": RULES.replace("5:", "5 then").replace("m:", "m then"),
    "else if": RULES.replace("elif", "else if").replace("else:", "Otherwise:"),
    "one line each": RULES.replace(":\n    ", ": "),
    "one line": RULES.replace(":\n    ", ": ").replace("\n", " "),
    "comments": "# Mine\n\n" + RULES.replace("\n", "  # if x > 1: else\n\n  // so\n"),
    "title": "Rules for the pole\n==========\n\n" + RULES,
    "pasted from Markdown": f"```text\n{RULES}```\n",
    "both sides": RULES.replace("spin + 10 · angle > 0.5", "0.5 - 10 angle < spin"),
    "at most": "if spin + 10*angle <= 0.5:\n if position ≤ -1.5: Push right\n else: Push left\n"
    "else: Push right",
    "or": "if spin + 10*angle > 0.5 or not position > -1.5: Push right\nelse: Push left",
    "and": "if (spin + 10*angle <= 0.5) and -position < 1.5: Push left\nelse: Push right",
}


@pytest.mark.parametrize("style", TYPED)
def test_rules_as_people_type_them_make_the_same_moves_even_on_a_threshold(style):
    grid = np.arange(-2, 2.1, 0.25)
    states = np.array([[x, 0, angle, spin] for x in grid for angle in (0, 0.25) for spin in grid])
    wanted = (states[:, 3] + 10 * states[:, 2] > 0.5) | (states[:, 0] <= -1.5)

    np.testing.assert_array_equal(read(TYPED[style]).decide(states, []).actions, wanted)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_is_read_however_it_was_saved(encoding, newline, tmp_path):
    (path := tmp_path / "Rules.TXT").write_text(RULES, encoding, newline=newline)
    tree = graybox.load(gray("import", path, "--like", "cartpole-tree", "--json").json["ref"])

    assert re.sub("  #.*", "", as_text(tree)) == RULES


@pytest.mark.parametrize("sign", ["<", "<=", ">", ">=", "≥", "=", "!="])
@pytest.mark.parametrize("number", [16, 16.5])
def test_a_whole_number_is_compared_exactly(sign, number):
    tree = read(f"if player's sum {sign} {number}: Hit\nelse: Stick", "Blackjack-v1")
    sums = np.arange(12, 21)
    sides = {"<": sums < number, "=": sums == number, ">": sums > number}
    wanted = sum(sides[own] for own in sign.replace("≥", ">=").replace("!=", "<>"))

    states = np.column_stack([sums, np.ones((len(sums), 3))])
    np.testing.assert_array_equal(tree.decide(states, []).actions, wanted)


SLIPS = [
    (("angle", "angel"), "line 1, column 16: there is no feature 'angel'. Did you mean 'angle'?"),
    (
        ("Push left", "Push lfet"),
        "line 4, column 5: there is no move 'Push lfet'. Did you mean 'Pu",
    ),
    (("elif", "elfi"), "line 3, column 1: 'elif' or 'else' must come here, not 'elfi'. Did you me"),
    (("if spin", "iff spin"), "line 1, column 1: 'if' must come here, not 'iff'. Did you mean 'if"),
    (("else:", "esle:"), "line 5, column 1: 'elif' or 'else' must come here, not 'esle'. Did you"),
    (
        ("elif", "if"),
        "line 3, column 1: the if in line 1 has had no else yet. Did you mean 'elif'?",
    ),
    (("elif", "else"), "line 3, column 6: an else asks nothing. Did you mean 'elif'?"),
    (("else:\n    Push right\n", ""), "line 1, column 1: this if has no else."),
    (("    Push left", "    if spin > 0: Push left"), "line 4, column 5: this if has no else."),
    (("    Push left\n", ""), "line 4, column 1: a move or an 'if' must come here."),
    (("else:\n    Push right", "else:"), "line 5, column 6: a move or an 'if' must come here."),
    (("Push left", "Push left\n    Push right"), "line 5, column 5: 'elif' or 'else' must come"),
    (
        ("else:\n    Push right", "else: Push right\nPush left"),
        "line 6, column 1: the rules are co",
    ),
    (("1.5 m", "1.5 cm"), "line 3, column 22: this number is in m, so 'cm' cannot follow it."),
    (("1.5 m", "1.5 m/s"), "line 3, column 22: this number is in m, so 'm/s' cannot follow it."),
    (("0.5:", "0.5 rad:"), "line 1, column 28: this number is in rad/s, so 'rad' cannot follow"),
    (("0.5:\n   ", "0.5"), "line 1, column 28: ':', 'and', 'or' or 'then' must come here, not 'P"),
    (("0.5", "0,5"), "line 1, column 24: the comma in 0,5 could mark decimals or thousands."),
    (("10 · angle", "angle * spin"), "line 1, column 19: a rule is linear"),
    (("10 · angle", "angle / 1e-200"), "line 1, column 4: this comes to a number over 1e+100."),
    (("10 · angle", "-spin"), "line 1, column 4: its terms cancel, so this never holds."),
    (("0.5:", "0.5 adn spin > 0:"), "line 1, column 28: ':', 'and', 'or' or 'then' must come here"),
    (
        ("Push left", "Push left, else Push right"),
        "line 4, column 14: this environment has no mask",
    ),
    (("Push left", "__import__('os').getcwd()"), "line 4, column 5: there is no move '__import__'"),
]


@pytest.mark.parametrize(("change", "message"), SLIPS, ids=[new for (_, new), _ in SLIPS])
def test_a_slip_is_named_with_its_place_and_the_nearest_word(change, message):
    with pytest.raises(GrayboxError, match=re.escape(f"rules, {message}")):
        read(RULES.replace(*change))


def test_leaves_of_several_lines_may_be_typed_in_any_order_but_must_be_whole():
    env = any_space("box", "box").with_names(None, ["power (kW)", "flow"])
    tree = read("if x0 > 0: flow = x1 / 2, power = 0.5 kW\nelse:\n power = 1\n flow = -x0", env)
    states = np.array([[1, 0.5, 0], [-0.25, 0, 0]])
    assert tree.decide(states, []).actions.tolist() == [[0.5, 0.25], [1, 0.25]]

    for text, message in {
        "if x0 > 0:\n power = 1\nelse:\n power = 1\n flow = 1": "line 2, column 2: .* no 'flow'",
        "power = 1\npower = 2": "line 2, column 1: .* twice",
        "power = 1 MW\nflow = 0": "line 1, column 11: this number is in kW",
        "powr = 1\nflow = 0": "line 1, column 1: there is no control 'powr'. Did you mean 'power'",
    }.items():
        with pytest.raises(GrayboxError, match=message):
            read(text, env)


def test_categories_and_fallbacks_are_read_on_one_line_too():
    tree = read("if destination is not red: Deliver, else Drive up\nelse: Collect", TAXI)

    assert re.sub("  #.*", "", as_text(tree)) == (
        "if destination is red:\n    Collect\nelse:\n    Deliver, else Drive up\n"
    )
    with pytest.raises(GrayboxError, match=r"column 19: .* 'gren'\. Did you mean 'green'"):
        read("if destination is gren: Deliver\nelse: Collect", TAXI)


def test_no_change_to_a_text_gives_anything_but_a_tree_or_a_message():
    rng, outcomes = np.random.default_rng(0), set()
    pieces = [*" \n\t:,#=<>-·()`.1e", "else", "if ", " and ", "elif ", "the highest of", "\n\n"]
    for name in ("blackjack-tree", "pendulum-tree", "taxi-tree"):
        tree = graybox.load(name)
        reader, text = RulesReader(tree.env, tree.view), as_text(tree)[:500]
        for _ in range(200):
            start = rng.integers(len(text))
            changed = text[:start] + rng.choice(pieces) + text[start + rng.integers(30) :]
            try:
                outcomes.add(type(assembled(reader.read(changed, "rules").root, tree)[0]))
            except GrayboxError as error:
                outcomes.add(bool(re.match(r"rules, line \d+, column \d+: ", str(error))))
    assert outcomes == {type(tree), True}


def test_rules_past_a_limit_are_refused(tmp_path):
    def chain(count):
        return (
            "".join(f"elif spin > {n}: Push left\n" for n in range(count))[2:] + "else: Push left"
        )

    assert read(chain(64)).leaves == 65
    doubling = "".join(f"elif spin > {n} and angle > 0: Push left\n" for n in range(11))[2:]
    for text in (chain(65), "if spin > 0:\n" * 5_000, doubling + "else: Push left"):
        with pytest.raises(GrayboxError, match=r"line \d+.*at most 1,024 leaves and a depth of 64"):
            read(text)
    with pytest.raises(GrayboxError, match="at most 50,000 characters"):
        read("if " + "spin + " * 10_000)
    (path := tmp_path / "big.txt").write_text(RULES * (MAX_RULES_BYTES // 50), "utf-8")
    assert "limit of 1,000,000" in gray("import", path, "--env", "CartPole-v1").refusal


def test_a_written_tree_gets_examples_and_sharpness_and_is_audited_and_exported(tmp_path):
    (path := tmp_path / "mine.txt").write_text(f"My rules\n{RULES}", "utf-8")
    result = gray("import", path, "--env", "CartPole-v1")

    assert "without line 1" in result.err
    assert "Next: gray evaluate default/mine" in result.err
    tree = graybox.load("mine")
    states = tree.examples.observations
    np.testing.assert_array_equal(tree.decide(states, []).actions, tree.examples.actions)
    np.testing.assert_allclose(tree.spread, states.std(axis=0))
    np.testing.assert_allclose(tree.margins(states).std(axis=0), 20, rtol=0.01)
    assert gray("audit", "mine", "--episodes", 3, "--part-episodes", 2).code == 0
    assert "def " in graybox.export(tree, "python")
    with pytest.warns(UserWarning, match="taken for a title: 'My rules'"):
        from_text = graybox.evaluate(path, "CartPole-v1", episodes=3)
    assert from_text == graybox.evaluate(tree, episodes=3)
    path.write_text(f"when angle is 1: Push left\n{RULES}")
    assert "line 1, column 1" in gray("import", path, "--env", "CartPole-v1").refusal


def test_like_keeps_the_requirements_and_says_which_break(tmp_path):
    rules = ("never Push left when spin + 10 angle > 0.5", "never Push left when position > 2")
    lineage = structs.replace(graybox.load("cartpole-tree").lineage, requirements=rules)
    parent = replace(graybox.load("cartpole-tree"), lineage=lineage)
    (path := tmp_path / "edited.txt").write_text(RULES, "utf-8")

    result = gray("import", path, "--like", graybox.save(parent, "strict"))

    assert rules[0] not in result.err
    assert f"Warning: The tree breaks its rule {rules[1]!r}, by Push left" in result.err
    assert "Next: gray compare default/edited default/strict" in result.err
    own = graybox.load("edited").lineage
    assert (own.requirements, own.parent, own.search) == (rules, tree_id(parent), None)


def test_an_edit_that_adds_a_question_is_numbered_anew_and_says_so(tmp_path):
    text = as_text(graybox.load("cartpole-tree")).replace(
        "if ", "if angle > 0.2: Push right\nelif "
    )
    (path := tmp_path / "more.txt").write_text(text, "utf-8")

    assert "numbered anew" in gray("import", path, "--like", "cartpole-tree").err


def test_logs_and_rules_of_one_suffix_are_told_apart_by_their_content(tmp_path):
    rows = "".join(f"{step / 7:.3f} {step % 3} {step % 2}\n" for step in range(30))
    (log := tmp_path / "log.txt").write_text(f"If x > 0 it pushes.\n\nif else action\n{rows}")
    (rules := tmp_path / "rules.txt").write_text(RULES, "utf-16")
    (move := tmp_path / "move.txt").write_text("push left\n")

    assert (is_log(log), is_log(rules)) == (True, False)
    assert "--env ID" in gray("import", rules).refusal
    assert gray("import", move, "--env", "CartPole-v1", "--json").json["leaves"] == 1


def test_trees_on_pixels_are_refused(tmp_path):
    (maps := tmp_path / "maps.txt").write_text(as_text(graybox.load("pong-tree")), "utf-8")
    (rules := tmp_path / "rules.txt").write_text(RULES, "utf-8")

    assert "names weight maps" in gray("import", maps, "--env", "ALE/Pong-v5").refusal
    assert "sees only pixels" in gray("import", rules, "--like", "pong-tree").refusal


@needs_gallery_taxi
def test_compare_reads_rules_in_the_view_of_the_other_model(tmp_path):
    (path := tmp_path / "same.txt").write_text(as_text(graybox.load("taxi-tree")), "utf-8")

    assert "They agree on all" in gray("compare", path, "taxi-tree", "--episodes", 5).out


def test_rules_may_be_like_a_tree_of_a_log_or_like_an_oracle(tmp_path):
    heat = np.arange(400.0) % 40
    logged = graybox.distill({"heat (°C)": heat, "action": (heat > 20).astype(int)}, "cart")
    (path := tmp_path / "cooler.txt").write_text(
        "if heat > 18 °C: Action 1\nelse: Action 0", "utf-8"
    )

    assert "Next: gray show" in gray("import", path, "--like", graybox.save(logged)).err
    assert graybox.load("cooler").predict([[18.0], [19.0]])[0].tolist() == [0, 1]

    path.write_text(RULES, "utf-8")
    tree = graybox.load(gray("import", path, "--like", "cartpole-rules", "--json").json["ref"])
    oracle = graybox.load("cartpole-rules")
    assert tree.lineage.oracle == oracle.id
    np.testing.assert_array_equal(
        oracle.predict(tree.examples.observations)[0], tree.examples.actions
    )


def test_the_manuals_rules_for_the_pole_are_read():
    manual = (ROOT / "docs/rules-text.md").read_text("utf-8")
    exported, typed, *_ = re.findall(r"```text\n(.*?)```", manual, re.S)

    assert exported == as_text(graybox.load("cartpole-tree"))
    states = np.array([[-2.1, 0, 0, -1], [0, 1, 0, 0], [0, 1, 0, -1]])
    assert read(typed).decide(states, []).actions.tolist() == [1, 1, 0]
