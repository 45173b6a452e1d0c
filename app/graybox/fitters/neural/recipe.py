"""The hyperparameters of a neural tree that are not settings, and so are chosen by its fitter."""

from dataclasses import dataclass

SPARSITY_ON_SCREENS = 1e-7
USUAL_DAMPING = 20


@dataclass(frozen=True)
class NeuralRecipe:
    plain: bool = False
    """Whether to train as published: on raw inputs, by SGD at a constant rate."""
    hardening: tuple[float, float] = (0.0, 0.5)
    """The span of the training in which the loss moves from the mixture's to the leaves'."""
    leniency: float = 0
    """The final power of `lenient_loss`, which gives up on outliers.

    If it is not 0, training moves to that loss instead of the leaves' loss.
    """
    guidance: float = 0
    """The weight of an early loss that makes each question separate the classes by itself.

    If it is not 0, the balance penalty acts mostly near the root, and fades during training.
    """
    learns_beta: bool = True
    damping: float | None = USUAL_DAMPING
    """The strength with which short cosine waves are slowed down against long ones.

    If it is None, a map is learnt pixel by pixel.
    """
    sparsity: float = 0
    """The L1 penalty on the weights, for each unit of the `sparsity` setting."""
    weight_decay: float = 0
    dropout: float = 0
