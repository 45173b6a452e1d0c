"""Reading a pixel tree's maps in terms of objects, from games that the tree plays."""

import numpy as np
from msgspec import structs

from graybox.analysis.captions.object_columns import ObjectColumns, crowds_in
from graybox.analysis.captions.short_rules import best_short_rule
from graybox.analysis.captions.watched_play import UsualEvidence, WatchedSteps, watch_play
from graybox.envs.atari.screen_size import SCREEN
from graybox.envs.episode_starts import Start
from graybox.objects.learning.learn_finder import NoObjectsError
from graybox.play.policy import Policy
from graybox.progress import Progress
from graybox.spaces.arrays import Array, Floats
from graybox.trees.map_reading import Caption, EvidenceBasis, MapReading
from graybox.trees.tree import Tree
from graybox.views.found_objects import object_view
from graybox.views.object_view import ObjectView
from graybox.views.peeled_screens import as_pixel_view, scene_colours
from graybox.views.plane_views import PixelView

GAMES, MOST_STEPS = 4, 3_500
_FITTING_SEEDS, _HELD_OUT_SEEDS, _SCRAMBLE = 10_000, 20_000, 50
_FEWEST_STEPS, _FEWEST_OF_AN_ANSWER, _LEAST_SHARE = 100, 10, 0.02
_MOST_MISTAKES = 0.5
"""A rule agrees well if it makes at most this share of the commoner answer's mistakes."""


def as_readable_tree(policy: Policy) -> Tree | None:
    """Return the policy if it is a tree on the pixels of an Atari game."""
    return policy if isinstance(policy, Tree) and as_pixel_view(policy.view) else None


def read_maps(
    tree: Tree, progress: Progress, games: int = GAMES, most_steps: int = MOST_STEPS
) -> MapReading:
    """Choose a caption for each question on some games, and test it on as many others."""
    view = as_pixel_view(tree.view)
    assert view
    progress("Finding objects", 0, 1, "")
    try:
        objects = object_view(tree.env)
    except NoObjectsError as error:
        # The remedy advises a tree on pixels, which this is.
        return MapReading(refusal=error.finding)
    progress("Finding objects", 1, 1, "")

    def watch(task: str, first_seed: int, usual: UsualEvidence | None = None) -> WatchedSteps:
        # Scrambled starts keep held-out games from being one memorised route again.
        starts = [Start(first_seed + game, _SCRAMBLE * (game % 2)) for game in range(games)]
        steps = watch_play(
            tree, objects, starts, most_steps, lambda game: progress(task, game, games, ""), usual
        )
        progress(task, games, games, "")
        return steps

    basis = _basis(tree, view, objects)
    usual = UsualEvidence(tree, view, basis)
    fitting = watch("Playing to choose captions", _FITTING_SEEDS, usual)
    held_out = watch("Playing to test them", _HELD_OUT_SEEDS)
    basis = structs.replace(basis, crowds=crowds_in(fitting.counts), usual=usual.means())
    return MapReading(basis, captions_from(tree, objects, fitting, held_out), games)


def captions_from(
    tree: Tree, objects: ObjectView, fitting: WatchedSteps, held_out: WatchedSteps
) -> tuple[Caption, ...]:
    columns, crowds = ObjectColumns(objects), crowds_in(fitting.counts)

    def reaching(node: int, play: WatchedSteps) -> tuple[Floats, Array]:
        steps = tree.shape.turns[:, node].sum(axis=0)[play.ends] > 0
        values = columns.values(play.observations[steps], play.counts[steps])
        return values, play.says_yes[steps, node]

    def caption(node: int) -> Caption:
        (known, taught), (fresh, answers) = reaching(node, fitting), reaching(node, held_out)
        steps, yeses = len(answers), int(answers.sum())
        if min(steps, len(taught)) < _FEWEST_STEPS:
            return Caption("too rare", steps)
        rarer = min(yeses, steps - yeses)
        blind = Caption("no rule", steps, "", None, _agreement(rarer, steps), 2 * yeses > steps)
        if rarer < _LEAST_SHARE * steps:
            return structs.replace(blind, verdict="one answer")
        if rarer < _FEWEST_OF_AN_ANSWER:
            return Caption("too rare", steps)
        if (rule := best_short_rule(known, taught)) is None:
            return blind
        mistakes = int(np.count_nonzero(rule.answers(fresh) != answers))
        return structs.replace(
            blind,
            verdict="agrees" if mistakes <= _MOST_MISTAKES * rarer else "no rule",
            text=columns.spell(rule, crowds),
            agreement=_agreement(mistakes, steps),
        )

    return tuple(map(caption, range(tree.shape.inner)))


def _agreement(mistakes: int, steps: int) -> float:
    return round(100 * (1 - mistakes / steps), 3)


def _basis(tree: Tree, view: PixelView, objects: ObjectView) -> EvidenceBasis:
    env, (top, bottom) = tree.env, view.screen_rows(SCREEN.height)
    stills, playfield = env.stills(), env.playfield()
    assert stills
    return EvidenceBasis(
        objects.finder,
        scene_colours(objects.finder, stills.scene),
        sees_bar=playfield is not None and (top < playfield[0] or bottom > playfield[1]),
        follows=view.follow is not None,
        same_moves=tuple(env.action_space.canonical_actions()),
    )
