"""Proofs at the edges of what is exact, and rules as people type them."""

import json
from dataclasses import replace

import numpy as np
import pytest
from any_space import any_space
from helpers import TAXI, gray, needs_gallery_taxi, random_rule_tree

import graybox
from graybox.envs.gym_ids import BATTERY
from graybox.envs.resolving import resolve_env
from graybox.errors import GrayboxError
from graybox.spaces.continuous_actions import ContinuousActions
from graybox.trees.complexity import numbers_of
from graybox.trees.lineage import Lineage
from graybox.trees.nested import LeafNode, QuestionNode, with_root
from graybox.trees.proof.check import check_rule
from graybox.trees.proof.enforce import Enforcer
from graybox.trees.proof.proof_words import describe_proof
from graybox.trees.reading.assembling import blank_tree
from graybox.trees.tree import Examples
from graybox.trees.wording import wording_of
from graybox.views.feature_steps import PreviousAction, Recent
from graybox.views.feature_view import FeatureView

CHARGE, IDLE, DISCHARGE = map(LeafNode, np.eye(3))


def tree_of(env, root, *steps):
    env = resolve_env(env) if isinstance(env, str) else env
    view = FeatureView(env.observation_space.shape[0], steps).readable(env)
    return with_root(blank_tree(env, view), root)


def asks(weights, threshold, no, yes):
    return QuestionNode(np.array(weights, float), -threshold, 1, no, yes)


def questions_of(tree):
    return [wording_of(tree).question(node) for node in range(tree.shape.inner)]


GUARDED = asks([1, 0, 0], 90, CHARGE, IDLE)


@pytest.mark.parametrize(
    ("rule", "soc"),
    [
        ("never Charge when soc > 90", None),
        ("never Charge when 0.1 * soc > 9", None),
        ("never Charge when soc / 3 > 30", None),
        ("NEVER charge if  SOC is above 90%.", None),
        ("always Idle or Discharge unless soc ≤ 90 %", None),
        ("never Charge, Discharge when 90 < soc <= 100", None),
        ("never Charge when not (soc <= 90 or price < 0)", None),
        ("never Charge when soc >= 90", 90),
        ("never Charge when soc = 90", 90),
        ("never Charge when soc between 90 and 95", 90),
        ("never Charge when soc > 89.9999999999", pytest.approx(90, abs=1e-10)),
        ("never Idle when soc < 90.0000000001", pytest.approx(90, abs=1e-10)),
    ],
)
def test_a_boundary_is_decided_exactly(rule, soc):
    proof = check_rule(tree_of(BATTERY, GUARDED), rule)
    assert (proof.holds, proof.counterexample and proof.counterexample["soc"]) == (soc is None, soc)


def test_only_states_within_the_declared_bounds_count():
    tree = tree_of(BATTERY, asks([1, 1, 0], 300, IDLE, CHARGE))
    assert check_rule(tree, "never Charge").holds
    tree = tree_of(BATTERY, asks([1, 1, 0], 299.5, IDLE, CHARGE))
    state = check_rule(tree, "never Charge").counterexample
    assert 99.5 < state["soc"] <= 100
    assert 199.5 < state["price"] <= 200


def test_a_feature_without_bounds_is_unbounded_however_small_its_weight():
    left, right = map(LeafNode, np.eye(2))
    tree = tree_of("CartPole-v1", asks([1, 1e-12, 0, 0], 10, left, right))
    proof = check_rule(tree, "never Push right")
    assert proof.state[1] > 5e12
    assert tree.predict(proof.counterexample)[0] == 1


def test_a_breach_on_a_slanted_boundary_alone_still_has_a_counterexample():
    tree = tree_of(BATTERY, asks([0.3, 1, -0.7], 95.1, CHARGE, IDLE))
    assert check_rule(tree, "never Charge when price + 0.3 soc - 0.7 hour > 95.1").holds
    proof = check_rule(tree, "never Charge when price + 0.3 soc - 0.7 hour >= 95.1")
    assert np.dot(proof.state, [0.3, 1, -0.7]) == pytest.approx(95.1, abs=1e-12)
    assert tree.predict(proof.counterexample)[0] == 0


def test_many_features_are_proved_as_exactly_as_few():
    rng, env = np.random.default_rng(0), any_space("box", "discrete")
    weights = rng.normal(size=(3, 30)).round(2)
    one, other = map(LeafNode, np.eye(4)[:2])
    root = asks(weights[0], 1, one, asks(weights[1], 2, one, other))
    tree = tree_of(env, root, Recent(10))
    both = zip(weights[:2].sum(axis=0).round(2), tree.features, strict=True)
    total = " + ".join(f"{weight} * {feature.name}" for weight, feature in both)
    assert check_rule(tree, f"never Action 1 when {total} <= 3").holds
    proof = check_rule(tree, f"never Action 1 when {total} <= 3.000001")
    assert tree.predict(proof.observation)[0] == 1


def test_no_two_categories_and_no_halves_of_whole_numbers_are_assumed():
    tree = graybox.load("gallery/blackjack-tree")
    assert check_rule(tree, "never Hit when player's sum > 16").holds
    assert not check_rule(tree, "never Hit when hand is hard and hand is soft").applies
    assert not check_rule(tree, "never Hit when 1 < 2 player's sum - 2 dealer's card < 2").applies


def test_a_memory_may_be_blank_and_holds_one_previous_move():
    env = any_space("discrete", "discrete")
    tree = tree_of(env, LeafNode(np.eye(4)[0]), Recent(2), PreviousAction(4))
    assert not check_rule(tree, "never Action 0 when after action 1 + after action 2 > 1").applies
    assert not check_rule(tree, "never Action 0 when state is none of -2, -1, 0, 1, 2, 3").applies
    proof = check_rule(tree, "never Action 0 when state 1 back is none of -2, -1, 0, 1, 2, 3")
    assert proof.observation[:6] == [0] * 6
    assert tree.view.decode(np.array(proof.observation)).tolist() == proof.state


@needs_gallery_taxi
def test_a_counterexample_of_a_packed_code_is_one_state_of_the_game():
    tree = graybox.load("gallery/taxi-tree")
    proof = check_rule(tree, "never Drive up when taxi row = 4 and destination is blue")
    [code] = np.flatnonzero(proof.observation)
    row, _, _, destination = tree.env.build().unwrapped.decode(code)
    assert (row, destination, proof.counterexample["destination"]) == (4, 3, "blue")
    assert tree.predict(code, action_masks=proof.legal)[0] == 1


def test_the_hard_path_is_checked_whatever_the_stored_mode():
    tree = replace(tree_of(BATTERY, GUARDED), mode="soft-stochastic")
    assert check_rule(tree, "never Charge when soc > 90").holds


LIMITS = ["never Charge when soc > 90", "never Discharge when soc < 10"]


def test_a_rule_moves_a_threshold_that_the_tree_already_has():
    tree = tree_of(BATTERY, asks([1, 0, 0], 93, asks([0, 1, 0], 80, CHARGE, DISCHARGE), IDLE))
    enforcer = Enforcer(tree.env, tree.view, ["always Idle when soc > 90"])
    enforced = enforcer.enforced(tree)
    assert questions_of(enforced) == ["soc > 90 %", "price > 80 EUR/MWh"]
    assert numbers_of(enforcer.enforced(enforced)) == numbers_of(tree)


def test_a_rules_question_reads_as_it_was_typed():
    tree = tree_of(BATTERY, asks([0, 1, 0], 80, CHARGE, DISCHARGE))
    enforced = Enforcer(tree.env, tree.view, LIMITS).enforced(tree)
    assert questions_of(enforced) == ["price > 80 EUR/MWh", "soc > 90 %", "soc < 10 %"]
    assert graybox.check(enforced)


@pytest.mark.parametrize(
    "rules",
    [
        ["torque <= 0 when spin > 5", "torque >= -1"],
        ["torque < 0.1 * spin when spin > 0", "never torque > 1.5"],
        ["-0.5 <= torque <= 0.5 when cos angle > 0.9"],
    ],
)
def test_controls_are_held_to_their_limits(rules):
    tree = random_rule_tree(0, "Pendulum-v1")
    assert not graybox.check(tree, *rules)
    assert graybox.check(Enforcer(tree.env, tree.view, rules).enforced(tree))


@pytest.mark.parametrize(
    ("env", "rules", "message"),
    [
        (
            BATTERY,
            [LIMITS[1], "always Charge when price < 20", LIMITS[0]],
            r"rules 'always Charge when price < 20' and 'never Charge when soc > 90' contradict "
            r"each other: no action keeps them where soc = 9\d[.\d]* % and price = 1?\d[.\d]* EUR",
        ),
        (
            BATTERY,
            ["never Charge when soc >= 50", "never Idle", "never Discharge when soc <= 50"],
            "contradict each other: no action keeps them where soc = 50 %",
        ),
        ("Pendulum-v1", ["torque > 1 when spin > 0", "torque < 0 when spin > 7"], "contradict"),
        ("Pendulum-v1", ["torque > 3"], "No action keeps the rule 'torque > 3' anywhere"),
        (TAXI, ["never Collect", "never Deliver"], "under every mask.*share a rule"),
    ],
)
def test_rules_that_contradict_each_other_are_named_with_a_state(env, rules, message):
    env = resolve_env(env)
    env = replace(env, masked=env.id == TAXI)
    with pytest.raises(GrayboxError, match=message):
        Enforcer(env, FeatureView(env.observation_space.shape[0]).readable(env), rules)


def test_rules_that_only_touch_or_meet_outside_the_bounds_do_not_contradict():
    tree = tree_of(BATTERY, IDLE)
    rules = ["always Charge when soc <= 50", "never Charge when soc > 50 or price > 200"]
    assert graybox.check(Enforcer(tree.env, tree.view, rules).enforced(tree))


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (
            "never Chrage when soc > 90",
            "column 7: there is no move 'Chrage'. Did you mean 'Charge'",
        ),
        ("never Charge when sco > 90", "column 19: there is no feature 'sco'. Did you mean 'soc'"),
        ("never Charge wen soc > 90", "column 14: .*not 'wen'. Did you mean 'when'"),
        ("nevr Charge", "column 1: .*Did you mean 'never'"),
        ("never Charge when soc > 1 adn hour < 3", "column 27: .*Did you mean 'and'"),
        ("never Charge when soc > 90 kWh", "is in %"),
        ("never Charge when soc > 90,5", "comma"),
        ("never Charge when soc * price > 1", "linear"),
        ("never Charge when", "ends"),
        ("never Charge when Idle", "what the tree does"),
        ("never Charge and Idle", "every move keeps this"),
        ("always Charge and Idle", "no move can keep this"),
        ("never Charge when soc > 1e999999999", "out of range"),
        ("never Charge when " + "(" * 500, "at most 20 deep"),
        ("never Charge when " + "soc > 1 or " * 500, "2,000 characters"),
        ("never Charge when __import__('pathlib').Path('ran').touch() > 0", "no feature"),
    ],
    ids=lambda value: value[:40],
)
def test_a_slip_is_named_with_its_place_and_the_nearest_word(rule, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(GrayboxError, match=message):
        graybox.check(tree_of(BATTERY, GUARDED), rule)
    assert not (tmp_path / "ran").exists()


def test_the_command_exits_by_the_verdict_and_prefers_a_moment_of_real_play():
    kept, broken = "never Coast", "always Push right when velocity > 0.001"
    holding = gray("check", "mountaincar-tree", kept)
    assert (holding.code, holding.out.splitlines()[0]) == (0, f"holds: {kept}")
    assert "one decision" in holding.out
    result = gray("check", "mountaincar-tree", kept, broken, "--json")
    found = json.loads(result.out)
    assert (result.code, found["holds"]) == (1, False)
    first, proof = found["proofs"]
    assert first["holds"]
    tree = graybox.load("mountaincar-tree")
    env = graybox.make_env(tree)
    observation, _ = env.reset(seed=proof["seed"])
    for _ in range(proof["step"]):
        observation = env.step(tree.predict(observation)[0])[0]
    assert observation.tolist() == list(found["counterexample"].values())
    assert tree.predict(found["counterexample"])[0] != 2


def test_a_rule_that_no_state_meets_says_so():
    assert "says nothing" in gray("check", "mountaincar-tree", "never Coast when position > 7").out


def test_play_outside_the_declared_bounds_is_not_passed_over():
    tree = tree_of(BATTERY, asks([0, 1, 0], 200, IDLE, CHARGE))
    tree = replace(tree, examples=Examples(np.array([[50.0, 250, 3]]), np.zeros(1)))
    proof = check_rule(tree, "never Charge")
    assert (proof.holds, proof.state, proof.outside_bounds) == (False, [50, 250, 3], ("price",))


def test_rules_stay_with_a_saved_tree():
    tree = tree_of(BATTERY, CHARGE)
    ref = graybox.save(Enforcer(tree.env, tree.view, LIMITS).enforced(tree))
    assert gray("show", ref, "--json").json["requirements"] == LIMITS
    assert [own["rule"] for own in gray("check", ref, "--json").json["proofs"]] == LIMITS


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["mountaincar-oracle", "never Coast"], "Only a tree"),
        (["pong-tree", "never Up"], "sees pixels"),
        (["mountaincar-tree"], "no rules of its own"),
        (["mountaincar-tree", "never", "Coast"], "in quotes"),
    ],
)
def test_what_cannot_be_checked_is_refused(words, message):
    assert message in gray("check", *words).refusal


def test_a_sum_of_unlike_units_bears_none():
    tree = tree_of("CartPole-v1", asks([1, 0, 0, 0], 1, LeafNode(np.ones(2)), LeafNode(np.ones(2))))
    assert questions_of(tree)[0].endswith("> 1 m")
    mixed = tree_of(BATTERY, asks([0.302, 1, -1.26], 95.7, CHARGE, DISCHARGE))
    assert questions_of(mixed) == ["price - 1.26 · hour + 0.302 · soc > 95.7"]


@pytest.mark.parametrize(
    "rule",
    [
        "if soc > 90 then Idle",
        "When soc > 90 %, never Charge",
        "unless soc <= 90: always Idle or Discharge",
    ],
)
def test_a_condition_may_come_first(rule):
    tree = tree_of(BATTERY, GUARDED)
    assert check_rule(tree, rule).holds
    assert not check_rule(tree, rule.replace("90", "80")).holds


def heater(root):
    """Its bounds are in single precision, as a Box keeps them."""
    env, top = resolve_env(BATTERY), float(np.float32(3.3))
    controls = ContinuousActions(("heat (kW)", "fan"), ((0.0, top), (10.0, 100.0)))
    return tree_of(replace(env, action_space=controls), root)


def test_a_controls_bound_is_the_decimal_that_was_declared():
    tree = heater(LeafNode(np.array([5.0, 20])))
    assert check_rule(tree, "heat (kW) >= 3.3").holds
    assert check_rule(tree, "heat < 3.3 kW").move == "heat (kW) = 3.3"
    off = heater(LeafNode(np.array([0.0, 20])))
    enforced = Enforcer(off.env, off.view, ["heat >= 3.3 when hour < 6"]).enforced(off)
    assert enforced.predict([50, 80, 3])[0].tolist() == pytest.approx([3.3, 20])


@pytest.mark.parametrize("rule", ["heat + 0.02 * fan <= 3.25", "heat <= 0.1 * fan"])
def test_a_limit_on_two_controls_moves_only_one_of_them_and_not_far(rule):
    tree = heater(LeafNode(np.array([4.0, 20]), np.array([[-0.04, 0, 0], [0, 0, 0]])))
    enforced = Enforcer(tree.env, tree.view, [rule]).enforced(tree)
    states = np.column_stack([np.arange(101.0), np.full(101, 80), np.zeros(101)])
    before, after = tree.predict(states)[0], enforced.predict(states)[0]
    assert check_rule(enforced, rule).holds
    # One control follows the other's formula, also where that is clipped, and so may overshoot.
    assert (abs(after - before) / [3.3, 90]).sum(axis=1).max() < 0.25
    assert (after == before).all(axis=0).any()


def test_a_forbidden_move_gives_way_to_the_one_that_the_tree_makes_nearby():
    tree = tree_of(BATTERY, asks([0, 1, 0], 50, asks([0, 0, 1], 22, IDLE, CHARGE), DISCHARGE))
    states = np.random.default_rng(0).uniform(0, [100, 100, 23], (500, 3))
    enforcer = Enforcer(tree.env, tree.view, ["never Discharge when soc < 10"])
    assert enforcer.enforced(tree, states).predict([5, 80, 12])[0] == 1


def test_single_precision_neither_hides_in_a_verdict_nor_undoes_a_counterexample():
    tree = tree_of(BATTERY, asks([0, 1, 0], 0.3, CHARGE, IDLE))
    states = np.array([[50, 0.3, 3]], np.float32).astype(float)
    seen = replace(tree, examples=Examples(states, np.zeros(1)))
    lines = describe_proof(seen, check_rule(seen, "never Idle when price <= 0.3"))
    assert lines[0].startswith("holds")
    assert "Its 0.3 is 0.30000001192092896" in lines[1]
    lines = describe_proof(seen, check_rule(seen, "never Idle when price > 0.3"))
    assert "price = 0.30000001192092896 EUR" in lines[1]
    tree = tree_of(BATTERY, asks([0, 1, 0], 0.31, CHARGE, IDLE))
    proof = check_rule(tree, "never Charge when price >= 0.31 or price < 0.1")
    assert tree.predict(np.float32(proof.observation))[0] == 0


def test_a_tree_that_breaks_its_own_rule_is_not_exported_in_silence(tmp_path):
    tree = tree_of(BATTERY, CHARGE)
    tree = replace(tree, lineage=Lineage(requirements=tuple(LIMITS)))
    with pytest.warns(UserWarning, match="breaks its rule 'never Charge when soc > 90'"):
        assert "are broken" in graybox.export(tree, "c")
    result = gray("export", graybox.save(tree), "--output", tmp_path / "tree.onnx")
    assert result.err.count("Warning: The tree breaks its rule") == 1
