"""All tests of an audit, on one set of starts."""

from collections.abc import Sequence

import numpy as np

from graybox.analysis.audit.blind_play import blind_play
from graybox.analysis.audit.confidence_intervals import estimate, percentage, scores_of
from graybox.analysis.audit.deletion_test import deletion_test
from graybox.analysis.audit.fidelity_test import fidelity_of
from graybox.analysis.audit.input_masking import maskable, sees, without_inputs
from graybox.analysis.audit.played_games import PlayedGame, play_and_keep
from graybox.analysis.audit.verdict import judged
from graybox.analysis.scoring import returns_of
from graybox.envs.episode_starts import MAX_SCRAMBLE
from graybox.envs.spec import Array
from graybox.play.policy import Policy
from graybox.play.random_policy import RandomPolicy
from graybox.progress import Progress, with_heading
from graybox.settings.verbs import AuditSettings
from graybox.trees.audit_result import Audit, AuditScores, Deletion, MaskedInput, NodeFindings
from graybox.trees.interventions import with_answers
from graybox.trees.tree import Tree
from graybox.trees.tree_shape import RIGHT

_EPISODES, _PART_EPISODES = 100, 20
_ATARI_EPISODES, _ATARI_PART_EPISODES = 30, 8


def audit_tree(
    tree: Tree, oracle: Policy | None, settings: AuditSettings, progress: Progress
) -> Audit:
    """Of the hard path, which is the only one that reads as a chain of questions."""
    tree, is_atari = tree.in_mode("hard"), tree.env.is_atari
    episodes = settings.episodes or (_ATARI_EPISODES if is_atari else _EPISODES)
    few = settings.part_episodes or (_ATARI_PART_EPISODES if is_atari else _PART_EPISODES)
    few, seeds = min(few, episodes), range(settings.seed, settings.seed + episodes)
    games = play_and_keep(tree, [oracle.view] if oracle else [], seeds, progress)
    trials = _Trials(tree, oracle, games, seeds, progress)
    deletion, by_node = deletion_test(tree, games, trials.usual, settings.seed)
    audit = Audit(
        episodes=episodes,
        part_episodes=few,
        seed=settings.seed,
        mode=tree.mode,
        score=trials.scores(),
        blind=blind_play(tree.env, games, seeds, progress),
        masked=trials.masked(episodes if is_atari else few),
        scrambled=trials.scores(MAX_SCRAMBLE) if is_atari else None,
        fidelity=fidelity_of(tree, oracle, games) if oracle else None,
        deletion=deletion,
        nodes=tuple(trials.node(node, few, by_node.get(node)) for node in range(tree.shape.nodes)),
    )
    return judged(audit, tree)


class _Trials:
    def __init__(
        self,
        tree: Tree,
        oracle: Policy | None,
        games: Sequence[PlayedGame],
        seeds: Sequence[int],
        progress: Progress,
    ) -> None:
        self._tree, self._oracle, self._seeds, self._progress = tree, oracle, seeds, progress
        self._own = np.array([game.score for game in games])
        self._visits = np.array([game.visits for game in games])
        self._moves = np.array([len(game.actions) for game in games])
        self.usual: Array = tree.centre
        """Named features have no centre, so theirs is that of the tree's own play."""
        if tree.features:
            self.usual = np.concatenate([game.samples[0] for game in games]).mean(axis=0)

    def scores(self, scramble: int = 0) -> AuditScores:
        report = with_heading("Scrambled starts", self._progress) if scramble else self._progress

        def returns(policy: Policy, name: str) -> Array:
            return returns_of(policy, self._seeds, report, f"Scoring {name}", scramble)

        return scores_of(
            returns(self._tree, "the tree") if scramble else self._own,
            returns(self._oracle, "the oracle") if self._oracle else None,
            returns(RandomPolicy(self._tree.env), "random play"),
        )

    def masked(self, episodes: int) -> tuple[MaskedInput, ...]:
        tree, own, found = self._tree, self._own[:episodes], []
        for name, mask in maskable(tree):
            scores, is_seen = own, sees(tree, mask)
            if is_seen:
                hidden = without_inputs(tree, mask, self.usual)
                scores = self._returns(hidden, episodes, f"Hiding {name}")
            found.append(MaskedInput(name, is_seen, estimate(scores), estimate(own - scores)))
        return tuple(found)

    def node(self, node: int, episodes: int, deletion: Deletion | None) -> NodeFindings:
        shape, visits = self._tree.shape, self._visits.sum(axis=0)
        reached = percentage(self._visits[:, node] / self._moves)
        if node >= shape.inner or not visits[node]:
            return NodeFindings(node, reached, None, None, deletion)
        right = bool(2 * visits[shape.children[node, RIGHT]] > visits[node])
        fixed = with_answers(self._tree, [(node, right)])
        lost = self._own[:episodes] - self._returns(fixed, episodes, f"Fixing question {node + 1}")
        return NodeFindings(node, reached, "right" if right else "left", estimate(lost), deletion)

    def _returns(self, tree: Tree, episodes: int, task: str) -> Array:
        return returns_of(tree, self._seeds[:episodes], self._progress, task)
