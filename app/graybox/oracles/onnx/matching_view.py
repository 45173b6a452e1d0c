"""Working out what a graph sees of an environment: one frame, a stack, or Atari's usual view."""

from dataclasses import replace

from msgspec import UNSET

from graybox.envs.atari.spec import AtariSpec
from graybox.envs.record import PlayRules
from graybox.envs.spec import EnvSpec
from graybox.errors import GrayboxError
from graybox.oracles.onnx.graph import Graph
from graybox.views.feature_steps import Recent
from graybox.views.feature_view import FeatureView
from graybox.views.named_views import StoredView, picture_of, stacked_view, wrapper_view
from graybox.views.pixel_steps import Stack
from graybox.views.plane_views import PixelView

_MOST_STACKED, _WIDEST = 16, 256
_NOOPS = 30


def match_view(
    graph: Graph, env: EnvSpec, frames: int | None, frame_skip: int | None
) -> tuple[EnvSpec, StoredView, list[str]]:
    """Return the environment as it is played, the view, and what was assumed about them."""
    if isinstance(env, AtariSpec):
        return _on_atari(graph, env, frames, frame_skip)
    if frame_skip:
        raise GrayboxError(f"--frame-skip is for Atari screens. Leave it out for {env.id}.")
    if picture_of(env):
        return env, stacked_view(env, frames or 1), []
    view = FeatureView(env.observation_space.shape[0])
    return env, view.then(Recent(frames)) if frames and frames > 1 else view, []


def _on_atari(
    graph: Graph, env: AtariSpec, frames: int | None, frame_skip: int | None
) -> tuple[EnvSpec, StoredView, list[str]]:
    # By default a decision lasts four frames, whether or not the id skips frames by itself.
    skip = frame_skip or env.rules.frame_skip
    assumed = f"a decision lasts {skip} of {env.id}'s steps. If not, pass --frame-skip."
    for port in graph.inputs.values():
        match sorted(length or 0 for length in port.shape[-3:]):
            case [stacked, side, other] if 0 < stacked <= _MOST_STACKED < side == other <= _WIDEST:
                pools_steps = 1 in (skip, env.rules.frame_skip) or UNSET
                rules = PlayRules(skip, _NOOPS, "FIRE" in env.action_space.names, pools_steps)
                note = (
                    f"Assuming that it was trained through AtariWrapper, on {stacked} gray screens "
                    f"of {side} by {side}, and that {assumed}"
                )
                return replace(env, rules=rules), wrapper_view(side, frames or stacked), [note]
    rules = PlayRules(skip, pools_steps=True)
    view = PixelView((Stack(frames),) if frames else ())
    return replace(env, rules=rules), view, [f"Assuming that {assumed}"]
