from dataclasses import replace
from datetime import timedelta
from functools import cache

import pytest
from msgspec import UNSET, structs

import graybox
from graybox.pipeline.gallery import GalleryItem
from graybox.pipeline.home_page import best_first, home_page
from graybox.store.catalogue import Catalogue
from graybox.store.storage import Storage
from graybox.store.summaries import summarise


@cache
def bundled(name):
    return summarise(Storage(), Storage().resolve(f"gallery/{name}"))


def car(ref, numbers, score, *, fails=False, days_old=0):
    """Random play scores -200 on the mountain car."""
    tree = bundled("mountaincar-tree")
    changed = structs.replace(
        tree,
        ref=ref,
        complexity=structs.replace(tree.complexity, numbers=numbers),
        score=score and structs.replace(tree.score, mean=score),
        audit=bundled("mountaincar-continuous-tree").audit if fails else UNSET,
        created=tree.created - timedelta(days_old),
    )
    return GalleryItem("default", changed, None)


@pytest.mark.parametrize(
    "trees",
    [
        lambda: [car("short", 5, -109), car("best", 50, -100), car("too weak", 3, -111)],
        lambda: [car("sound", 50, -150), car("failed", 5, -100, fails=True)],
        lambda: [car("short", 5, -101, fails=True), car("best", 50, -100, fails=True)],
        lambda: [car("better", 5, -100), car("as short", 5, -101)],
        lambda: [car("scored", 50, -190), car("new", 9, None), car("old", 1, None, days_old=1)],
    ],
)
def test_the_shortest_good_tree_comes_first(trees):
    assert best_first(trees()[::-1]) == trees()


def test_each_bundled_environment_has_one_card_and_every_tree_is_on_a_shelf():
    contents = Catalogue(Storage()).contents()
    shelves = home_page(contents, set()).shelves
    first = {group: [] for group in ("arcade", "control", "digits")}
    for shelf in shelves:
        first[shelf.group].append(shelf.items[0].tree.name)
    # The short tree of Enduro plays badly, and that of Ms Pac-Man fails its audit.
    assert first["arcade"] == [
        *("breakout-objects", "enduro-ant", "mspacman-follow-ant"),
        *("pong-objects", "spaceinvaders-objects"),
    ]
    assert {"acrobot-short", "lunarlander-short", "mountaincar-short"} < set(first["control"])
    assert first["digits"] == ["mnist-sdt"]
    trees = [item for item in contents.listings[0].items if item.kind == "tree"]
    assert len(shelves) == len({tree.game for tree in trees})
    assert sum(len(shelf.items) for shelf in shelves) == len(trees)


def test_own_trees_share_a_card_across_profiles_unless_their_environment_differs():
    tree = graybox.load("pendulum-tree")
    graybox.save(tree, "one")
    graybox.save(replace(tree, env=replace(tree.env, kwargs={"g": 2.0})), "moon")
    Storage().set_current(Storage().create_profile("other"))
    graybox.save(tree, "two")
    graybox.save(tree, "unchosen")
    left_out = {("other/unchosen", tree.id), ("default/one", "the id of an earlier tree")}
    shelves = home_page(Catalogue(Storage()).contents(), left_out).shelves
    own = [sorted(item.tree.ref for item in s.items) for s in shelves if s.group == "yours"]
    assert sorted(own) == [["default/moon"], ["default/one", "other/two"]]
