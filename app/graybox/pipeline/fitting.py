"""What `distill` and `explain` share: choosing a fitter, and finishing its tree."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from graybox.envs.spec import EnvSpec
from graybox.fitters.data.samples import Samples
from graybox.fitters.improve.dagger import Fitter
from graybox.fitters.neural.ant_growth import grown_tree
from graybox.fitters.neural.recipe import recipe_for
from graybox.fitters.neural.sdt import full_tree
from graybox.fitters.neural.training import NeuralFitter
from graybox.fitters.tabular.cart_growth import CartFitter
from graybox.fitters.tabular.oblique_search import ObliqueFitter
from graybox.oracles.device import choose_device
from graybox.play.policy import ScoreKind
from graybox.settings.verbs import DistillSettings
from graybox.trees.tree import EXAMPLES, Examples, Tree
from graybox.views.view import View


def make_fitter(
    tree_type: str, samples: Samples, settings: DistillSettings, start: Tree | None = None
) -> Fitter:
    if seedling := {"sdt": full_tree, "ant": grown_tree}.get(tree_type):
        recipe = recipe_for(tree_type, settings, samples.env)
        return NeuralFitter(seedling, samples, settings, recipe, choose_device(settings.device))
    if tree_type == "cart":
        return CartFitter(samples, settings)
    return ObliqueFitter(samples, settings, start)


@contextmanager
def scratch_samples(
    env: EnvSpec, view: View, score_kind: ScoreKind, folder: Path | None = None
) -> Iterator[Samples]:
    with TemporaryFile(dir=folder) as scratch:
        yield Samples(env, view, score_kind, scratch)


def with_examples(tree: Tree, samples: Samples, rows: int) -> Tree:
    """Keep the start of the first `rows`, the oracle's own play, for the viewer to show."""
    if tree.env.has_pixels:
        return tree
    kept = slice(min(rows, EXAMPLES))
    scores = samples.scores()[kept]
    actions = scores if tree.env.is_continuous else scores.argmax(axis=1)
    return replace(tree, examples=Examples(samples.observations()[kept].copy(), actions))
