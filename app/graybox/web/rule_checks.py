"""Checking a tab's tree against rules, and showing it the state in which it breaks one."""

import numpy as np
from msgspec import structs

from graybox.errors import GrayboxError
from graybox.pipeline.check import check_tree
from graybox.play.moment import Moment, Observation
from graybox.replay.draft_messages import RuleVerdict, RuleVerdicts
from graybox.replay.drafts import editable
from graybox.replay.message_builders import frame_of
from graybox.replay.messages import Frame
from graybox.replay.session import Session
from graybox.trees.interventions import EditedPolicy
from graybox.trees.proof.check import check_rule
from graybox.trees.proof.proof_words import deciding_values


def verdict_on(session: Session, rule: str, *, plays: bool) -> RuleVerdict:
    """Check one rule. If it `plays`, it looks for the counterexample in the tree's own games."""
    tree = editable(session.loaded.policy)
    try:
        proof = check_rule(tree, rule)
    except GrayboxError as error:
        return RuleVerdict(rule, fault=str(error))
    if session.source.stand_in_reason and proof.met_in_play and tree.examples:
        # A tree that has no game steps through its examples.
        step = (tree.examples.observations == proof.state).all(axis=1).argmax()
        proof = structs.replace(proof, seed=0, step=int(step))
    elif plays and not proof.holds and not session.source.stand_in_reason:
        [proof] = check_tree(tree, [rule])
    return RuleVerdict(rule, proof, deciding_values(tree, proof))


def verdicts_on_own_rules(session: Session) -> RuleVerdicts:
    rules = session.model.requirements
    return RuleVerdicts([verdict_on(session, rule, plays=False) for rule in rules])


def counterexample_frame(session: Session, rule: str) -> Frame:
    """Return the hard path's decision in a state that breaks the rule. The game stays as it is."""
    tree = editable(session.loaded.policy).in_mode("hard")
    proof = check_rule(tree, rule)
    if proof.state is None:
        raise GrayboxError("This rule holds, so there is no counterexample to show.")
    now, state = session.moment, proof.state
    legal = None if proof.legal is None else np.array(proof.legal)
    seen = Observation(np.array(state))
    moment = Moment(now.step, seen, now.rng_state, state=tuple(state), legal=legal)
    frame = frame_of(
        session.seed, moment, EditedPolicy(tree).decide(moment), session.loaded.marks.texts
    )
    return structs.replace(frame, supposed=True, sketch=None)
