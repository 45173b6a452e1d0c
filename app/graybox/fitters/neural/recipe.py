"""What a neural tree's training needs beyond its settings, by preset and kind of input."""

from dataclasses import dataclass

from graybox.envs.spec import EnvSpec
from graybox.settings.verbs import DistillSettings

_SPARSITY_ON_SCREENS = 1e-7


@dataclass(frozen=True)
class NeuralRecipe:
    plain: bool = False
    """As published: raw inputs, a weight for each pixel, and steady SGD in place of AdamW."""
    hardening: tuple[float, float] = (0.0, 0.5)
    """The part of the training in which the loss moves from the mixture's to the leaves'."""
    leniency: float = 0
    """If set, the loss moves to this power of the mixture instead, and so gives up on outliers."""
    guidance: float = 0
    """The early push on each question to sort the classes by itself. Balance then acts mostly
    near the root, and fades."""
    learns_beta: bool = True
    damping: float = 20
    """How much slower short waves learn than long ones."""
    sparsity: float = 0
    """The penalty on a weight's size, for each unit of the setting."""
    weight_decay: float = 0
    dropout: float = 0


def recipe_for(tree_type: str, settings: DistillSettings, env: EnvSpec) -> NeuralRecipe:
    if settings.preset == "thesis" and tree_type == "sdt":
        return NeuralRecipe(plain=True, hardening=(-2, -1))
    if settings.preset == "thesis":
        return NeuralRecipe(plain=True, hardening=(1, 2), learns_beta=False)
    if tree_type == "ant" and env.images:
        return NeuralRecipe(learns_beta=False, damping=5, weight_decay=0.02, dropout=0.2)
    sparsity = _SPARSITY_ON_SCREENS * env.is_atari
    if tree_type == "ant":
        return NeuralRecipe(learns_beta=False, sparsity=sparsity, weight_decay=0.01)
    if env.images:
        # Few leaves leave no room to mend what the first questions mixed up, nor to overfit.
        is_small = settings.leaf_limit < 2 * len(env.actions)
        return NeuralRecipe(
            hardening=(0.25, 0.75),
            leniency=0.5,
            guidance=1 if is_small else 0.3,
            learns_beta=False,
            damping=5,
            weight_decay=0.007 if is_small else 0.015,
        )
    return NeuralRecipe(sparsity=sparsity)
