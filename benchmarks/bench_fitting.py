"""How soon an SDT of depth 5 reaches the thesis's accuracy on MNIST, beside a node-by-node one.

The folder of IDX files is named by the environment variable MNIST. The clock runs only while a
tree trains, and accuracy on the test images is taken after each epoch.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast

import torch
from torch import Tensor, nn

from graybox.envs.images.spec import ImageSetSpec
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.resolve_settings import resolve_settings
from graybox.fitters.samples import scratch_samples
from graybox.fitters.types.sdt import Sdt, SdtSettings
from graybox.pipeline.dataset_samples import add_images
from graybox.store.idx_images import read_idx
from graybox.store.image_dataset_file import LabelledImages
from graybox.views.plane_views import ImageView

DEPTH, ACCURACY, TARGET = 5, 0.926, 25
PATIENCE = 30
"""A node-by-node tree is stopped after so many times the default's seconds."""
ENV = ImageSetSpec.of("", 28, 28, tuple("0123456789"))
DEFAULT, THESIS = (
    cast(SdtSettings, resolve_settings(FitRequest("sdt", {"depth": DEPTH, "preset": preset}), ENV))
    for preset in ("default", "thesis")
)

Curve = list[tuple[float, float]]
"""Seconds of training, and the accuracy then."""


class PlainNode(nn.Module):
    def __init__(self, depth: int) -> None:
        super().__init__()
        self.depth = depth
        if depth == DEPTH:
            self.logits = nn.Parameter(torch.randn(10))
        else:
            self.test, self.beta = nn.Linear(784, 1), nn.Parameter(torch.ones(1))
            self.left, self.right = PlainNode(depth + 1), PlainNode(depth + 1)

    def leaves(self, x: Tensor, reach: Tensor, penalties: list[Tensor]) -> Iterator[list[Tensor]]:
        """The reach and the opinion of each leaf below."""
        if self.depth == DEPTH:
            yield [reach, self.logits.softmax(dim=0)]
            return
        right = (self.beta * self.test(x)).sigmoid()
        alpha = ((reach * right).sum() / (reach.sum() + 1e-6)).clamp(1e-6, 1 - 1e-6)
        penalties.append(-(2.0**-self.depth) * (alpha.log() + (1 - alpha).log()) / 2)
        yield from self.left.leaves(x, reach * (1 - right), penalties)
        yield from self.right.leaves(x, reach * right, penalties)


def plain_curve(
    train: LabelledImages,
    test: LabelledImages,
    descent: Callable[[nn.Module], torch.optim.Optimizer],
    most_seconds: float,
) -> Curve:
    """It is scored as the mixture of its leaves, which is its best mode."""
    torch.manual_seed(0)
    tree, curve, seconds = PlainNode(0), Curve(), 0.0
    optimizer = descent(tree)
    images, unseen = (torch.tensor(part.images).flatten(1) / 255 for part in (train, test))
    labels = torch.tensor(train.labels).long()
    while seconds < most_seconds and not any(share >= ACCURACY for _, share in curve):
        began = time.perf_counter()
        for rows in torch.split(torch.randperm(len(labels)), THESIS.batch_size):
            penalties: list[Tensor] = []
            leaves, wanted = (
                tree.leaves(images[rows], torch.ones(len(rows), 1), penalties),
                labels[rows],
            )
            misfits = [-(reach[:, 0] * opinion.log()[wanted]).mean() for reach, opinion in leaves]
            loss = torch.stack(misfits).sum() + THESIS.balance * torch.stack(penalties).sum()
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
        seconds += time.perf_counter() - began
        with torch.no_grad():
            leaves = tree.leaves(unseen, torch.ones(len(unseen), 1), [])
            mixture = torch.stack([reach * opinion for reach, opinion in leaves]).sum(dim=0)
        curve.append((seconds, float((mixture.argmax(dim=1).numpy() == test.labels).mean())))
    return curve


def default_curve(train: LabelledImages, test: LabelledImages) -> Curve:
    """It is scored on its hard path, and its clock includes the preparing of its samples."""
    curve, began = Curve(), time.perf_counter()

    def report(done: int, total: int, note: str = "") -> None:
        nonlocal began
        if done * DEFAULT.epochs >= total * (len(curve) + 1):
            seconds = time.perf_counter() - began
            answers, _ = fitter.training.tree().predict(test.images[:, None])
            curve.append((seconds, float((answers == test.labels).mean())))
            began = time.perf_counter() - seconds

    with scratch_samples(ENV, ImageView(28, 28), "choice") as samples:
        add_images(samples, train, None)
        fitter = Sdt(samples, DEFAULT)
        fitter.fit(report)
    return curve


def time_to_accuracy(title: str, curve: Curve) -> float:
    """All its time, if it never gets there."""
    reached = [(epoch, point) for epoch, point in enumerate(curve, 1) if point[1] >= ACCURACY]
    epoch, (seconds, share) = reached[0] if reached else (len(curve), curve[-1])
    print(f"{title}: {100 * share:.1f} % after {epoch} epochs and {seconds:.1f} s")
    return seconds


def main() -> None:
    splits = read_idx(Path(os.environ["MNIST"]))
    (train, _), test = splits.train.split_validation(), splits.test
    torch.optim.SGD(PlainNode(DEPTH).parameters())  # The first optimiser imports for a second.
    curve = default_curve(train, test)
    ours = time_to_accuracy("Default", curve)
    print(f"  It ends at {100 * curve[-1][1]:.1f} % after {curve[-1][0]:.1f} s")
    descents: dict[str, Callable[[nn.Module], torch.optim.Optimizer]] = {
        "by SGD": lambda tree: torch.optim.SGD(tree.parameters(), 0.1, momentum=0.5),
        "by Adam": lambda tree: torch.optim.Adam(tree.parameters()),
    }
    ratios = []
    for name, descent in descents.items():
        curve = plain_curve(train, test, descent, PATIENCE * ours)
        seconds = time_to_accuracy(f"Node by node, {name}", curve)
        ratios.append(seconds / ours)
        print(f"  {ratios[-1]:.0f} times the default's time")
    sys.exit(ratios[0] < TARGET)


if __name__ == "__main__":
    main()
