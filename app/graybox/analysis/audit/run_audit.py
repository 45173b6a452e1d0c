"""Running all tests of an audit on one set of starts."""

from collections.abc import Sequence

import numpy as np

from graybox.analysis.audit.blind_play import blind_play
from graybox.analysis.audit.confidence_intervals import audit_scores, estimate, percentage
from graybox.analysis.audit.deletion_test import deletion_test
from graybox.analysis.audit.fidelity_test import fidelity_of
from graybox.analysis.audit.info_checks import info_findings
from graybox.analysis.audit.input_masking import Masking, masking_for
from graybox.analysis.audit.played_games import PlayedGame, play_and_keep
from graybox.analysis.audit.rule_checks import checked_rules
from graybox.analysis.audit.verdict import with_verdict
from graybox.analysis.enough_games import enough_games
from graybox.analysis.failures.game_records import GameRecord, records_of
from graybox.analysis.failures.report import key_pairs, with_failures
from graybox.analysis.scoring import returns_of
from graybox.envs.episode_starts import MAX_SCRAMBLE
from graybox.play.policy import Policy
from graybox.play.random_policy import RandomPolicy
from graybox.progress import Progress, with_heading
from graybox.settings.verbs import AuditSettings
from graybox.spaces.arrays import Array
from graybox.trees.audit_result import Audit, AuditScores, Deletion, MaskedInput, NodeFindings
from graybox.trees.interventions import with_answers
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import LEFT, RIGHT

_EFFORT = 0.5
"""An audit plays its games many times over, so it affords fewer than a final score does."""


def audit_tree(
    tree: Tree, oracle: Policy | None, settings: AuditSettings, progress: Progress
) -> Audit:
    """Audit the tree in mode `hard`, the only mode that reads as a chain of questions."""
    tree = tree.in_mode("hard")
    episodes, part_episodes = _game_counts(oracle or tree, settings)
    seeds = range(settings.seed, settings.seed + episodes)
    games = play_and_keep(tree, [oracle.view] if oracle else [], seeds, progress)
    oracle_games = records_of(oracle, seeds, progress, "Scoring the oracle") if oracle else None
    requirements, rule_checks = checked_rules(tree)
    tests = _PlayTests(tree, oracle, games, seeds, progress)
    masking = masking_for(tree, games)
    deletion, by_node = deletion_test(tree, games, masking, settings.seed)
    audit = Audit(
        episodes=episodes,
        part_episodes=part_episodes,
        seed=settings.seed,
        mode=tree.mode,
        score=tests.scores(oracle_games),
        blind=blind_play(tree.env, games, seeds, progress),
        masked=tests.masked(masking, masking.episodes(episodes, part_episodes)),
        scrambled=tests.scrambled_scores() if tree.env.starts_alike else None,
        fidelity=fidelity_of(tree, oracle, games) if oracle else None,
        deletion=deletion,
        nodes=tuple(
            tests.node(node, part_episodes, by_node.get(node)) for node in range(tree.shape.nodes)
        ),
        requirements=requirements,
    )
    records = [game.record for game in games]
    pairs = key_pairs(records, oracle_games)
    audit = with_failures(audit, tree, records, pairs)
    return with_verdict(audit, tree, masking, [*rule_checks, *info_findings(pairs)])


def _game_counts(policy: Policy, settings: AuditSettings) -> tuple[int, int]:
    """Return the games for the whole tree and for each part. Short, noisy games need more."""
    budget = policy.env.budget
    enough = budget.audit_episodes
    if not (settings.episodes and settings.part_episodes):
        enough = enough_games(policy, enough, _EFFORT)
    episodes = settings.episodes or enough
    for_a_part = enough * budget.audit_part_episodes // budget.audit_episodes
    return episodes, min(settings.part_episodes or for_a_part, episodes)


class _PlayTests:
    """These tests play more games on the audit's seeds, and compare them with the tree's own."""

    def __init__(
        self,
        tree: Tree,
        oracle: Policy | None,
        games: Sequence[PlayedGame],
        seeds: Sequence[int],
        progress: Progress,
    ) -> None:
        self._tree, self._oracle, self._seeds, self._progress = tree, oracle, seeds, progress
        self._tree_returns = np.array([game.score for game in games])
        self._visits = np.array([game.visits for game in games])
        self._moves = np.array([len(game.actions) for game in games])

    def scores(self, oracle_games: Sequence[GameRecord] | None) -> AuditScores:
        oracle = np.array([game.score for game in oracle_games]) if oracle_games else None
        chance = RandomPolicy(self._tree.env)
        random = returns_of(chance, self._seeds, self._progress, "Scoring random play")
        return audit_scores(self._tree_returns, oracle, random)

    def scrambled_scores(self) -> AuditScores:
        report = with_heading("Scrambled starts", self._progress)

        def returns(policy: Policy, name: str) -> Array:
            return returns_of(policy, self._seeds, report, f"Scoring {name}", MAX_SCRAMBLE)

        return audit_scores(
            returns(self._tree, "the tree"),
            returns(self._oracle, "the oracle") if self._oracle else None,
            returns(RandomPolicy(self._tree.env), "random play"),
        )

    def masked(self, masking: Masking, episodes: int) -> tuple[MaskedInput, ...]:
        tree_returns, found = self._tree_returns[:episodes], []
        for name, hidden in masking.parts():
            scores = tree_returns
            if hidden:
                changed = self._changed_nodes(hidden)
                scores = self._returns(hidden, changed, episodes, f"Hiding {name}")
            loss = estimate(tree_returns - scores)
            found.append(MaskedInput(name, hidden is not None, estimate(scores), loss))
        return tuple(found)

    def node(self, node: int, episodes: int, deletion: Deletion | None) -> NodeFindings:
        """Measure how often a node is reached, and the score lost if its answer is fixed."""
        shape, visits = self._tree.shape, self._visits.sum(axis=0)
        reached = percentage(self._visits[:, node] / self._moves)
        if node >= shape.inner or not visits[node]:
            return NodeFindings(node, reached, None, None, deletion)
        right = bool(2 * visits[shape.children[node, RIGHT]] > visits[node])
        fixed = with_answers(self._tree, [(node, right)])
        lost = self._tree_returns[:episodes] - self._returns(
            fixed,
            shape.children[node, [LEFT if right else RIGHT]],
            episodes,
            f"Fixing question {node + 1}",
        )
        return NodeFindings(node, reached, "right" if right else "left", estimate(lost), deletion)

    def _returns(self, tree: Tree, through: Array, episodes: int, task: str) -> Array:
        """Score a changed tree, which can only play otherwise in games `through` these nodes."""
        returns = self._tree_returns[:episodes].copy()
        games = np.flatnonzero(self._visits[:episodes, through].any(axis=1))
        if len(games):
            returns[games] = returns_of(
                tree, [self._seeds[n] for n in games.tolist()], self._progress, task
            )
        return returns

    def _changed_nodes(self, hidden: Tree) -> Array:
        """Return the questions that read a hidden input, or the root if any leaf may too."""
        tree = self._tree
        if hidden.view != tree.view or tree.slopes is not None:
            return np.array([0])
        return np.flatnonzero((hidden.weights != tree.weights).any(axis=1))
