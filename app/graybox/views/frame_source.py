"""How games that are played together hand their frames to views."""

from collections.abc import Iterable, Sequence

from graybox.envs.engine import Engine, Step
from graybox.envs.spec import EnvSpec
from graybox.spaces.arrays import Array
from graybox.views.view import View


class FrameSource:
    """A source makes engines, and gives the frames that its `views` are to see of their steps.

    This plain one gives each step's own frame.
    """

    def __init__(self, env: EnvSpec, views: Sequence[View]) -> None:
        self._env, self.views = env, views

    def make_engine(self) -> Engine:
        return self._env.make_engine()

    def frames(self, steps: Iterable[Step]) -> Iterable[tuple[Step, Array]]:
        """Pair the latest step of each of some games with its frame."""
        return ((step, step.frame) for step in steps)

    def frame_of(self, step: Step) -> Array:
        [(_, frame)] = self.frames([step])
        return frame
