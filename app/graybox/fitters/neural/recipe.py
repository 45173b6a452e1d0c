"""What a neural tree's training needs beyond its settings, by preset and kind of input."""

from dataclasses import dataclass

SPARSITY_ON_SCREENS = 1e-7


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
