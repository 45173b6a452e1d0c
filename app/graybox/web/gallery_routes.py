"""These routes serve the home page, with the JSON and the pictures that it uses."""

from itertools import chain

from flask import Blueprint, Response, redirect, render_template
from flask.typing import ResponseReturnValue

from graybox.errors import GrayboxError
from graybox.exports.tree_cover import cover_of
from graybox.oracles.hand_written import HAND_WRITTEN
from graybox.pipeline.gallery import gallery_items, unchosen_trees
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import ClipListing, Clips
from graybox.replay.pictures import still_png
from graybox.store.clips import clips_in
from graybox.store.storage import Storage
from graybox.store.summaries import Listing, list_profile
from graybox.web.json_response import as_json


def gallery_routes(storage: Storage) -> Blueprint:
    routes = Blueprint("gallery", __name__)

    def listings() -> list[Listing]:
        # The profiles are read on every request, so that a new model shows without a restart.
        return [list_profile(storage, profile) for profile in storage.profiles()]

    @routes.get("/")
    def gallery() -> str:
        found, saved, left_out = listings(), _clips(storage), unchosen_trees(storage)
        problems = [problem for listing in found for problem in listing.problems]
        rule_sets = [item for item in found[0].items if item.algo == HAND_WRITTEN]
        return render_template(
            "gallery.html",
            exhibits=[one for one in gallery_items(found) if one.tree.ref not in left_out],
            rule_sets=rule_sets,
            clips=saved.items,
            problems=problems + saved.problems,
        )

    @routes.get("/api/gallery")
    def gallery_data() -> Response:
        return as_json(gallery_items(listings()))

    @routes.get("/api/clips")
    def clips() -> Response:
        return as_json(_clips(storage))

    @routes.get("/pictures/<any(moment, scene):kind>/<path:ref>.png")
    def picture(kind: str, ref: str) -> ResponseReturnValue:
        env = storage.resolve_stored(ref).card.env
        if png := still_png(env, "cover" if kind == "moment" else kind):
            return Response(png, mimetype="image/png")
        return redirect("/static/no-picture.svg")

    @routes.get("/pictures/sketch/<path:ref>.png")
    def sketched_cover(ref: str) -> ResponseReturnValue:
        if png := cover_of(LoadedModel(storage, storage.resolve_stored(ref))):
            return Response(png, mimetype="image/png")
        return picture("moment", ref)

    return routes


def _clips(storage: Storage) -> Clips:
    found = Clips([], [])
    for clip in chain.from_iterable(map(clips_in, storage.profiles())):
        try:
            card = clip.card
        except GrayboxError as error:
            found.problems.append(str(error))
            continue
        steps = card.last - card.first + 1
        found.items.append(ClipListing(clip.ref, card.saved.title, card.game, card.model_id, steps))
    return found
