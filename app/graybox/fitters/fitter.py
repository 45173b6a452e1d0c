"""What a fitter is: a name, its own settings, what it accepts, and `fit`.

The command line imports every fitter to show its help, so a fitter's module loads NumPy and
PyTorch only inside `fit`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from graybox.fitters.shared_settings import FitterSettings
from graybox.settings.domains import Domain
from graybox.settings.verbs import MAX_LEAVES

if TYPE_CHECKING:
    from graybox.fitters.samples import Samples
    from graybox.progress import TaskProgress
    from graybox.trees.tree import Tree

OwnSettings = TypeVar("OwnSettings", bound=FitterSettings)


class Fitter(ABC, Generic[OwnSettings]):
    """The class describes a type of tree. An instance fits one, again after each DAgger round."""

    name: ClassVar[str]
    """The TYPE that users give to `distill`, and that a tree's lineage keeps."""
    summary: ClassVar[str]
    """One sentence for help and the Lab, which says what its trees are like."""
    settings_type: ClassVar[type[FitterSettings]] = FitterSettings
    accepts: ClassVar[tuple[str, ...]] = ("features", "discrete")
    """The kinds of observation space and of action space that it can learn."""
    presets: ClassVar[tuple[str, ...]] = ()
    most_leaves: ClassVar[int] = MAX_LEAVES
    needs_two_actions: ClassVar[bool] = False
    """Whether it fails on play that only ever takes one action."""
    has_dense_leaves: ClassVar[bool] = False
    """Whether each leaf weighs every input for every action, which CMA-ES cannot tune."""
    suggested_for: ClassVar[tuple[Domain, ...]] = ()
    """Hints and the Lab propose it for these kinds of dataset."""
    rank: ClassVar[int] = 100
    """Lists show the fitters in this order, and then by name."""

    def __init__(self, samples: Samples, settings: OwnSettings) -> None:
        self.samples, self.settings = samples, settings

    @abstractmethod
    def fit(self, report: TaskProgress) -> Tree:
        """Fit the samples as they are now, and report (done, total) on the way."""

    def begin_from(self, smaller: Tree) -> None:
        """Take a smaller tree of the same samples as a start, if that helps."""
        return

    @classmethod
    def complete(
        cls, settings: OwnSettings, typed: Mapping[str, Any], domain: Domain, steps: int | None
    ) -> OwnSettings:
        """Work out the settings that follow from others, or from the dataset's `steps`."""
        return settings

    @classmethod
    def size_in_name(cls, tree: Tree) -> int:
        """Return the number that ends a tree's default name."""
        return tree.leaves
