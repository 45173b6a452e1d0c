"""The home page has one card for each environment, which shows its most readable good tree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from graybox.envs.spec import EnvSpec
from graybox.oracles.hand_written import HAND_WRITTEN
from graybox.pipeline.gallery import GalleryItem, gallery_items, group_of
from graybox.store.catalogue import Inventory
from graybox.store.profiles import GALLERY
from graybox.store.summaries import Summary

GOOD_SHARE = 0.9
"""A good tree has this share of the best tree's gain over random play."""
YOURS = "yours"
"""This group holds the trees of all profiles but the gallery."""


@dataclass(frozen=True)
class Shelf:
    """A shelf holds one group's trees of one environment. The one on its card comes first."""

    group: str
    environments: set[str]
    """There are several only in the gallery, where all the ids of a game share one shelf."""
    items: list[GalleryItem]


@dataclass(frozen=True)
class HomePage:
    shelves: list[Shelf]
    rule_sets: list[Summary]
    problems: list[str]

    def shelves_beside(self, env: EnvSpec) -> list[Shelf]:
        """Return the bundled trees of an environment and then the user's, where there are any."""
        return [shelf for shelf in self.shelves if _environment(env) in shelf.environments]


def home_page(contents: Inventory, left_out: set[tuple[str, str]]) -> HomePage:
    """Arrange all trees but those whose ref and id are `left_out`."""
    found: dict[tuple[str, str], Shelf] = {}
    for item in gallery_items(contents.listings):
        if (item.tree.ref, item.tree.id) not in left_out:
            env = contents.entries[item.tree.ref].card.env
            group = group_of(item.tree) if item.profile == GALLERY else YOURS
            key = group, _environment(env) if group == YOURS else env.title
            shelf = found.setdefault(key, Shelf(group, set(), []))
            shelf.environments.add(_environment(env))
            shelf.items.append(item)
    shelves = [replace(shelf, items=best_first(shelf.items)) for shelf in found.values()]
    shelves.sort(key=lambda shelf: (shelf.group == YOURS, shelf.items[0].tree.game.casefold()))
    return HomePage(
        shelves,
        [item for item in contents.listings[0].items if item.algo == HAND_WRITTEN],
        [problem for listing in contents.listings for problem in listing.problems],
    )


def best_first(items: Sequence[GalleryItem]) -> list[GalleryItem]:
    """Put the good trees first, from the fewest numbers up, and then the rest by their scores.

    A good tree has failed no audit, and comes near the best score of those that have not. If all
    have failed one, scores alone decide. Trees without a score come last, from the newest down.
    """
    scores = {item.tree.ref: item.tree.score.mean for item in items if item.tree.score}
    sound = {item.tree.ref for item in items if not item.tree.has_failed_audit} & scores.keys()
    contenders = sound or scores.keys()
    best = max((scores[ref] for ref in contenders), default=0)
    chance = next(iter(_random_scores(item.tree for item in items)), 0)
    bar = best - (1 - GOOD_SHARE) * abs(best - chance)

    def rank(item: GalleryItem) -> tuple[float, ...]:
        tree = item.tree
        if (score := scores.get(tree.ref)) is None:
            return 2, -tree.created.timestamp()
        if tree.ref in contenders and score >= bar and tree.complexity:
            return 0, tree.complexity.numbers, -score
        return 1, -score

    return sorted(items, key=rank)


def _random_scores(trees: Iterable[Summary]) -> Iterable[float]:
    for tree in trees:
        if tree.audit:
            yield tree.audit.score.random.mean
        if tree.search and tree.search.measure == "return":
            yield tree.search.verdict.random_score


def _environment(env: EnvSpec) -> str:
    """Logs have no id, so only their columns tell them apart."""
    columns = () if env.id else (env.observation_space.names, env.action_space.names)
    return repr((env.title, env.identity, columns))
