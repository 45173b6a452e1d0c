"""The search on an Atari game: adaptive neural trees of growing size, from one recording."""

from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from graybox.analysis.exam import Exam
from graybox.analysis.scoring import returns_of
from graybox.envs.starts import Purpose, training_starts
from graybox.pipeline.distill import distill
from graybox.pipeline.explain.curve import Contender
from graybox.pipeline.generate import generate
from graybox.play.policy import Policy
from graybox.progress import Progress, within
from graybox.settings.verbs import DistillSettings, ExplainSettings, GenerateSettings
from graybox.store.profiles import Profile

_RECORDED_STEPS, _ROUND_STEPS, _EXAM_GAMES = 100_000, 30_000, 16
_LEAST_EFFORT_FOR_DAGGER = 0.1
"""A round plays a whole game on every emulator, however few steps it is given."""


def search_pixels(
    oracle: Policy, settings: ExplainSettings, progress: Progress, scratch: Path | None
) -> list[Contender]:
    def scaled(amount: int) -> int:
        return max(2, round(settings.effort * amount))

    starts = training_starts(settings.seed, Purpose.EXAM, scrambled=False)
    exam = Exam(oracle, [start.seed for start in islice(starts, scaled(_EXAM_GAMES))], progress)
    most = settings.leaf_limit
    sizes = sorted({min(1 << depth, most) for depth in range(1, most.bit_length() + 1)})
    contenders = []
    with TemporaryDirectory(prefix=".", dir=scratch) as folder:
        recording = GenerateSettings(seed=settings.seed)
        dataset = generate(
            Profile("", Path(folder)), oracle, scaled(_RECORDED_STEPS), recording, "play", progress
        )
        base = DistillSettings(
            view="colour-motion-follow",
            rounds=None if settings.effort >= _LEAST_EFFORT_FOR_DAGGER else 0,
            round_steps=scaled(_ROUND_STEPS),
            seed=settings.seed,
        )
        for leaves in sizes:
            report = within(f"Size {leaves}", progress)
            sized = structs.replace(base, max_leaves=leaves)
            tree = distill(dataset, oracle, "ant", sized, report, Path(folder))
            contenders.append(
                Contender(tree, exam.grade(returns_of(tree, exam.seeds, report, "Exam")))
            )
            if contenders[-1].passes(settings.keep):
                break
    return contenders
