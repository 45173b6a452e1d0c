"""These routes serve the viewer and the race, with the JSON that they use."""

from collections.abc import Callable
from functools import lru_cache
from threading import Lock

from flask import Blueprint, Response, render_template, request, send_file
from flask.typing import ResponseReturnValue
from msgspec import Struct
from werkzeug.exceptions import HTTPException

from graybox import bundled_files
from graybox.errors import GrayboxError
from graybox.replay.draft_messages import DraftRequest
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import Refusal
from graybox.replay.node_stats import node_stats_of
from graybox.replay.visited_states import state_space_of
from graybox.store.catalogue import Catalogue
from graybox.trees.revisions import Revisions
from graybox.web.json_response import as_json
from graybox.web.parsed_requests import parsed
from graybox.web.services import Services
from graybox.web.tab_socket import MAX_MESSAGE_BYTES


def viewer_routes(services: Services, catalogue: Catalogue) -> Blueprint:
    routes, storage = Blueprint("site", __name__), services.storage

    @lru_cache(maxsize=64)
    def lock_of(*_key: object) -> Lock:
        return Lock()

    def sampled(
        sample: Callable[[LoadedModel], Struct], ref: str, revisions: Revisions = ()
    ) -> Response:
        loaded = LoadedModel(
            storage, storage.find_again(ref, request.args.get("id") or None), revisions
        )
        # A room's visitors ask together, and all but the first find the answer remembered.
        with lock_of(sample, loaded.summary.id), services.turns.taken():
            return as_json(sample(loaded))

    @routes.get("/viewer")
    def viewer() -> str:
        return render_template("viewer.html")

    @routes.get("/race")
    def race() -> str:
        return render_template("race.html")

    @routes.get("/healthz")
    def health() -> Response:
        return as_json({"status": "ok"})

    @routes.get("/api/profiles")
    def profiles() -> Response:
        return as_json(catalogue.contents().listings)

    @routes.get("/api/states/<path:ref>")
    def states(ref: str) -> Response:
        return sampled(state_space_of, ref)

    @routes.get("/api/visits/<path:ref>")
    def visits(ref: str) -> Response:
        return sampled(node_stats_of, ref)

    # These change nothing. They are posted because a draft can be too long for an address.
    @routes.post("/api/drafts/states/<path:ref>")
    def draft_states(ref: str) -> Response:
        return sampled(state_space_of, ref, _posted_revisions())

    @routes.post("/api/drafts/visits/<path:ref>")
    def draft_visits(ref: str) -> Response:
        return sampled(node_stats_of, ref, _posted_revisions())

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
