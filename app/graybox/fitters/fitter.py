"""The base class of all fitters: a name, settings, the spaces that it accepts, and `fit`.

The command line imports every fitter to show its help, so a fitter's module loads NumPy and PyTorch
only when a tree is fitted.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from graybox.fitters.shared_settings import FitterSettings
from graybox.settings.domain_defaults import Domain
from graybox.settings.verbs import MAX_LEAVES

if TYPE_CHECKING:
    from graybox.fitters.samples import Samples
    from graybox.progress import TaskProgress
    from graybox.trees.tree import Tree

OwnSettings = TypeVar("OwnSettings", bound=FitterSettings)


class Fitter(ABC, Generic[OwnSettings]):
    """A fitter's class describes one type of tree, and an instance fits one tree of that type.

    DAgger calls `fit` on the same instance again after each round.
    """

    name: ClassVar[str]
    """The TYPE that users give to `distill`, and that a tree's lineage keeps."""
    summary: ClassVar[str]
    """One sentence that describes this fitter's trees, for the help and the Lab."""
    settings_type: ClassVar[type[FitterSettings]] = FitterSettings
    accepts: ClassVar[tuple[str, ...]] = ("features", "discrete")
    """The kinds of observation space and of action space that the fitter can learn."""
    presets: ClassVar[tuple[str, ...]] = ()
    most_leaves: ClassVar[int] = MAX_LEAVES
    needs_two_actions: ClassVar[bool] = False
    """Whether the fitter fails on a dataset in which only one action is ever taken."""
    has_dense_leaves: ClassVar[bool] = False
    """Whether each leaf weighs every input for every action, which CMA-ES cannot tune."""
    suggested_for: ClassVar[tuple[Domain, ...]] = ()
    """The kinds of dataset for which hints and the Lab suggest this fitter."""
    rank: ClassVar[int] = 100
    """The fitter's position in lists. Fitters of equal rank are sorted by name."""

    def __init__(self, samples: Samples, settings: OwnSettings) -> None:
        self.samples, self.settings = samples, settings

    @abstractmethod
    def fit(self, report: TaskProgress) -> Tree:
        """Fit a tree to the current samples, and report progress as (done, total)."""

    def begin_from(self, smaller: Tree) -> None:
        """Start the next fit from a smaller tree of the same samples, if the fitter can use one."""
        return

    @classmethod
    def complete(
        cls, settings: OwnSettings, typed: Mapping[str, Any], domain: Domain, steps: int | None
    ) -> OwnSettings:
        """Fill in the settings that follow from other settings, or from the dataset's `steps`.

        `domain` is that of what the tree sees, so the objects of a game count as `features`.
        """
        return settings

    @classmethod
    def size_in_name(cls, tree: Tree) -> int:
        """Return the number that ends a tree's default name."""
        return tree.leaves
