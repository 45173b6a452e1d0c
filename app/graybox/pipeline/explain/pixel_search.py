"""The search for weight maps: adaptive neural trees of growing size, from one recording."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from graybox.analysis.relative_score import Baselines
from graybox.analysis.scoring import returns_of
from graybox.fitters.fit_request import FitRequest
from graybox.fitters.types.ant import Ant
from graybox.pipeline.distill import distill
from graybox.pipeline.explain.candidates import Candidate
from graybox.pipeline.generate import generate
from graybox.play.policy import Policy
from graybox.progress import Progress, with_heading
from graybox.settings.verbs import ExplainSettings, GenerateSettings
from graybox.settings.view_names import ViewName
from graybox.store.profiles import Profile

_RECORDED_STEPS, _ROUND_STEPS = 100_000, 30_000
_VIEWS: tuple[ViewName, ...] = (
    "colour-motion-follow",
    "gray-changes-follow",
    "shapes-motion-follow",
)
"""The views to try. In order, they suit objects that differ by colour, small fast objects, and
colours that change."""
_TRIAL_SETTINGS = {"max_leaves": 2, "rounds": 0, "epochs": 2}
_MIN_EFFORT_FOR_PLAY = 0.1
"""Below this effort no views are compared and no DAgger rounds are played, because both play whole
games however few steps they are given."""


def search_pixels(
    oracle: Policy,
    baselines: Baselines,
    settings: ExplainSettings,
    progress: Progress,
    scratch: Path | None,
) -> list[Candidate]:
    def scaled(amount: int) -> int:
        return max(2, round(settings.effort * amount))

    max_leaves = settings.max_leaves
    sizes = sorted({min(1 << depth, max_leaves) for depth in range(1, max_leaves.bit_length() + 1)})
    candidates = []
    with TemporaryDirectory(prefix=".", dir=scratch) as folder:
        recording = GenerateSettings(seed=settings.seed)
        dataset = generate(
            Profile("", Path(folder)), oracle, scaled(_RECORDED_STEPS), recording, "play", progress
        )

        def candidate(heading: str, typed: dict[str, Any]) -> Candidate:
            report = with_heading(heading, progress)
            tree = distill(dataset, oracle, FitRequest(Ant.name, typed), report, Path(folder))
            return Candidate(
                tree, baselines.relative_score(returns_of(tree, baselines.seeds, report, "Exam"))
            )

        def trial(view: ViewName) -> float:
            return candidate(f"View {view}", base | {"view": view} | _TRIAL_SETTINGS).relative.score

        base: dict[str, Any] = {
            "view": settings.view or _VIEWS[0],
            "rounds": 0,
            "seed": settings.seed,
        }
        if settings.effort >= _MIN_EFFORT_FOR_PLAY:
            view = settings.view or max(_VIEWS, key=trial)
            base = {"view": view, "round_steps": scaled(_ROUND_STEPS), "seed": settings.seed}
        for leaves in sizes:
            candidates.append(candidate(f"Size {leaves}", base | {"max_leaves": leaves}))
            if candidates[-1].passes(settings.keep):
                break
    return candidates
