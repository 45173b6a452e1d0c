"""Dragging an object becomes the features that must be held for the tree to see it there."""

from graybox.errors import GrayboxError
from graybox.play.moment import Moment
from graybox.replay.messages import HeldFeatures, PlaceRequest
from graybox.replay.sketch.sketcher import screen_size
from graybox.trees.interventions import StepDecision
from graybox.views.found_objects import as_object_view


def held_for(request: PlaceRequest, moment: Moment, decision: StepDecision) -> HeldFeatures:
    """Return the features that are held already, and all those of the object at its new place."""
    view = as_object_view(decision.policy.view)
    if not (view and 0 < request.kind < len(view.finder.kinds)):
        raise GrayboxError("This model sees no such object. Move one that has a box on the game.")
    situation, (width, height) = view.situation_of(decision.seen), screen_size(moment)
    held, nearest = dict(decision.interventions.held), list(situation.nearest)
    if body := nearest[request.kind - 1]:
        # It moves by whole pixels, as it does in the game.
        x, y = round(request.x * width - body.x), round(request.y * height - body.y)
        nearest[request.kind - 1] = body._replace(x=body.x + x, y=body.y + y)
        values = view.observation_of(situation._replace(nearest=tuple(nearest))).tolist()
        held |= {n: values[n] for n, (kind, _) in enumerate(view.meanings) if kind == request.kind}
    return HeldFeatures(sorted(held.items()))
