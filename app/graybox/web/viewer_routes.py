"""These routes serve the gallery, the viewer and the race, with the JSON and pictures they use."""

from itertools import chain

from flask import Blueprint, Response, redirect, render_template, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from graybox import bundled_files
from graybox.errors import GrayboxError
from graybox.exports.tree_cover import cover_of
from graybox.oracles.hand_written import HAND_WRITTEN
from graybox.pipeline.gallery import gallery_items, unchosen_trees
from graybox.replay.draft_messages import DraftRequest
from graybox.replay.drafts import draft_of
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import ClipListing, Clips, Refusal
from graybox.replay.node_stats import node_stats_of
from graybox.replay.pictures import still_png
from graybox.replay.visited_states import state_space_of
from graybox.store.clips import clips_in
from graybox.store.load_model import load_model
from graybox.store.storage import Storage
from graybox.store.summaries import Listing, list_profile
from graybox.trees.revisions import Revisions
from graybox.web.json_response import as_json
from graybox.web.parsed_requests import parsed
from graybox.web.socket_server import MAX_MESSAGE_BYTES


def viewer_routes(storage: Storage) -> Blueprint:
    routes = Blueprint("site", __name__)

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

    @routes.get("/viewer")
    def viewer() -> str:
        return render_template("viewer.html")

    @routes.get("/race")
    def race() -> str:
        return render_template("race.html")

    @routes.get("/healthz")
    def health() -> Response:
        return as_json({"status": "ok"})

    @routes.get("/api/gallery")
    def gallery_data() -> Response:
        return as_json(gallery_items(listings()))

    @routes.get("/api/profiles")
    def profiles() -> Response:
        return as_json(listings())

    @routes.get("/api/states/<path:ref>")
    def states(ref: str) -> Response:
        return as_json(state_space_of(load_model(storage.resolve_stored(ref))))

    @routes.get("/api/visits/<path:ref>")
    def visits(ref: str) -> Response:
        return as_json(node_stats_of(storage, storage.resolve_stored(ref)))

    # These change nothing. They are posted because a draft can be too long for an address.
    @routes.post("/api/drafts/states/<path:ref>")
    def draft_states(ref: str) -> Response:
        return as_json(state_space_of(draft_of(storage.resolve_stored(ref), _posted_revisions())))

    @routes.post("/api/drafts/visits/<path:ref>")
    def draft_visits(ref: str) -> Response:
        return as_json(node_stats_of(storage, storage.resolve_stored(ref), _posted_revisions()))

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

    @routes.get("/plotly.js")
    def plotly() -> Response:
        return send_file(bundled_files.plotly_script())

    @routes.app_errorhandler(GrayboxError)
    def not_found(error: GrayboxError) -> ResponseReturnValue:
        return as_json(Refusal(str(error))), 404

    @routes.app_errorhandler(404)
    def no_such_page(_: HTTPException) -> ResponseReturnValue:
        if request.path.startswith("/api/"):
            return not_found(GrayboxError("There is no such route. Try /api/profiles."))
        return render_template("missing.html"), 404

    return routes


def _posted_revisions() -> Revisions:
    request.max_content_length = MAX_MESSAGE_BYTES
    return parsed(request.get_json(force=True), DraftRequest).revisions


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
