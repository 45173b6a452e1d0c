"""What `distill` and `explain` share: choosing a fitter, its settings, and finishing its tree."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from msgspec import structs

from graybox.envs.spec import EnvSpec
from graybox.envs.views import View
from graybox.errors import GrayboxError
from graybox.fitters.cart import CartFitter
from graybox.fitters.dagger import Fitter
from graybox.fitters.oblique import ObliqueFitter
from graybox.fitters.samples import Samples
from graybox.fitters.sdt import SdtFitter
from graybox.oracles.device import choose_device
from graybox.play.policy import ScoreKind
from graybox.settings.verbs import DistillSettings
from graybox.trees.tree import EXAMPLES, Examples, Tree

_MOST_OBLIQUE_LEAVES = 64


def resolved(settings: DistillSettings, tree_type: str, env: EnvSpec) -> DistillSettings:
    """With everything that was left open filled in for this type of tree and this environment."""
    if env.is_atari and (tree_type != "sdt" or settings.refine):
        raise GrayboxError(
            f"cart, oblique and --refine are for named features, and {env.id} shows pixels. "
            "Use a plain sdt."
        )
    if settings.view and not env.is_atari:
        raise GrayboxError("Views are of Atari screens, and this is none. Leave --view out.")
    if tree_type == "sdt" and env.is_continuous:
        raise GrayboxError("An sdt chooses among actions, and these are continuous. Use oblique.")
    if tree_type == "oblique" and settings.leaf_limit > _MOST_OBLIQUE_LEAVES:
        raise GrayboxError(
            f"An oblique tree has at most {_MOST_OBLIQUE_LEAVES} leaves. Lower --depth, "
            "pass --max-leaves, or use cart."
        )
    depth, paper = settings.depth, settings.preset == "paper"
    if tree_type == "sdt":
        fitting = (settings.max_leaves or 1 << (depth or 4)).bit_length() - 1
        depth = min(depth or fitting, fitting)
    temperature = 0.25 if tree_type == "sdt" else 0.0
    rounds = 0 if paper else 3 if env.is_atari else 6
    return structs.replace(
        settings,
        depth=depth,
        view=settings.view or ("gray-motion" if env.is_atari else None),
        leaves="constant" if paper else settings.leaves,
        weigh=settings.weigh and not paper,
        rounds=rounds if settings.rounds is None else settings.rounds,
        round_steps=settings.round_steps or (30_000 if env.is_atari else 5_000),
        temperature=temperature if settings.temperature is None else settings.temperature,
    )


def make_fitter(
    tree_type: str, samples: Samples, settings: DistillSettings, start: Tree | None = None
) -> Fitter:
    if tree_type == "sdt":
        return SdtFitter(samples, settings, choose_device(settings.device))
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
    if tree.env.is_atari:
        return tree
    kept = slice(min(rows, EXAMPLES))
    scores = samples.scores()[kept]
    actions = scores if tree.env.is_continuous else scores.argmax(axis=1)
    return replace(tree, examples=Examples(samples.observations()[kept].copy(), actions))
