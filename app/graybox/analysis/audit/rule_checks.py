"""The audit's check of the rules that a tree is meant to keep."""

from graybox.errors import GrayboxError
from graybox.trees.audit_result import Check, RequiredRule
from graybox.trees.proof.check import Proof, own_proofs
from graybox.trees.tree import Tree


def checked_rules(tree: Tree) -> tuple[tuple[RequiredRule, ...], list[Check | str]]:
    """Prove each of the tree's own rules. One that cannot be proved does not count as holding."""
    rules, checks = [], list[Check | str]()
    for rule, proof in own_proofs(tree):
        if isinstance(proof, GrayboxError):
            rules.append(RequiredRule(rule, False, None))
            sentence = f'Its rule "{rule}" could not be proved. {proof}'
            checks.append(Check("rules", False, sentence, "Rule not proved"))
        else:
            rules.append(RequiredRule(rule, proof.holds, proof.counterexample))
            # A rule about no state has tested nothing, and so earns no tick.
            sentence = _sentence(rule, proof)
            checks.append(Check("rules", proof.holds, sentence) if proof.applies else sentence)
    return tuple(rules), checks


def _sentence(rule: str, proof: Proof) -> str:
    if not proof.holds:
        return f'It breaks its rule "{rule}", at leaf {(proof.leaf or 0) + 1}.'
    if not proof.applies:
        return f'Its rule "{rule}" holds, but only because no state meets its condition.'
    return f'Its rule "{rule}" is proved for every single decision within the declared bounds.'
