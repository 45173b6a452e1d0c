"""What a neural tree's training needs beyond its settings, by preset and kind of input."""

from dataclasses import dataclass

from graybox.envs.spec import EnvSpec


@dataclass(frozen=True)
class Recipe:
    plain: bool = False
    """As published: raw inputs, a weight for each pixel, and a steady learning rate."""
    momentum: float | None = None
    """Of plain gradient descent. Without it, AdamW."""
    hardening: tuple[float, float] = (0.0, 0.5)
    """The part of the training in which the loss moves from the mixture's to the leaves'."""
    fading_balance: bool = False
    learns_beta: bool = True
    damping: float = 20
    """How much slower short waves learn than long ones."""
    weight_decay: float = 0
    dropout: float = 0
    starts: int = 1
    """Random trees that train briefly, of which the best goes on."""


def recipe_for(tree_type: str, preset: str, env: EnvSpec) -> Recipe:
    if preset == "thesis" and tree_type == "sdt":
        return Recipe(plain=True, hardening=(-2, -1))
    if preset == "thesis":
        return Recipe(plain=True, momentum=0.5, hardening=(1, 2), learns_beta=False)
    if tree_type == "ant" and env.images:
        return Recipe(learns_beta=False, damping=5, weight_decay=0.02, dropout=0.2)
    if tree_type == "ant":
        return Recipe(learns_beta=False, weight_decay=0.01)
    if env.images:
        return Recipe(
            hardening=(0.25, 0.75),
            fading_balance=True,
            learns_beta=False,
            damping=5,
            weight_decay=0.02,
            starts=6,
        )
    return Recipe()
