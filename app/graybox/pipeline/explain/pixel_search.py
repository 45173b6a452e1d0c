"""The search for weight maps: adaptive neural trees of growing size, from one recording."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir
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
from graybox.store.entries import Entry
from graybox.store.profiles import Profile
from graybox.store.safe_files import draft_in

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


@dataclass(frozen=True)
class MapSearch:
    """A map search fits trees to one recording of the oracle, which lies in `folder`."""

    oracle: Policy
    dataset: Entry
    folder: Path
    settings: ExplainSettings
    progress: Progress

    def candidate(self, baselines: Baselines, heading: str, typed: dict[str, Any]) -> Candidate:
        report = with_heading(heading, self.progress)
        request = FitRequest(Ant.name, typed | {"seed": self.settings.seed})
        tree = distill(self.dataset, self.oracle, request, report, self.folder)
        return Candidate(
            tree, baselines.relative_score(returns_of(tree, baselines.seeds, report, "Exam"))
        )

    def grow(self, baselines: Baselines, view: str, round_steps: int) -> list[Candidate]:
        """Double the limit on leaves until a tree passes."""
        settings, most, candidates = self.settings, self.settings.max_leaves, []
        rounds = (
            {"round_steps": scaled(round_steps, settings)} if _plays(settings) else {"rounds": 0}
        )
        for leaves in sorted({min(1 << depth, most) for depth in range(1, most.bit_length() + 1)}):
            typed = {"view": view, "max_leaves": leaves, **rounds}
            candidates.append(self.candidate(baselines, f"Size {leaves}", typed))
            # A root that was not worth splitting is no more so under a higher limit.
            if candidates[-1].passes(settings.keep) or candidates[-1].tree.leaves == 1:
                break
        return candidates


@contextmanager
def map_search(
    oracle: Policy, steps: int, settings: ExplainSettings, progress: Progress, scratch: Path | None
) -> Iterator[MapSearch]:
    """Record the oracle for `steps` times the effort, and keep that until the block ends."""
    with draft_in(scratch or Path(gettempdir())) as folder:
        folder.mkdir(0o700)
        profile, recording = Profile("", folder), GenerateSettings(seed=settings.seed)
        dataset = generate(profile, oracle, scaled(steps, settings), recording, "play", progress)
        yield MapSearch(oracle, dataset, folder, settings, progress)


def search_pixels(
    oracle: Policy,
    baselines: Baselines,
    settings: ExplainSettings,
    progress: Progress,
    scratch: Path | None,
) -> list[Candidate]:
    """Search an Atari screen, through the view in which a small tree plays best."""
    with map_search(oracle, _RECORDED_STEPS, settings, progress, scratch) as search:

        def trial(view: ViewName) -> float:
            typed = {"view": view, **_TRIAL_SETTINGS}
            return search.candidate(baselines, f"View {view}", typed).relative.score

        view = settings.view or (max(_VIEWS, key=trial) if _plays(settings) else _VIEWS[0])
        return search.grow(baselines, view, _ROUND_STEPS)


def scaled(amount: int, settings: ExplainSettings) -> int:
    return max(2, round(settings.effort * amount))


def _plays(settings: ExplainSettings) -> bool:
    return settings.effort >= _MIN_EFFORT_FOR_PLAY
