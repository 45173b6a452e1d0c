"""These routes serve the home page, with the JSON and the pictures that it uses."""

import gzip
from functools import cache, lru_cache
from itertools import chain
from threading import Lock

import msgspec
from flask import Blueprint, Response, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from graybox.errors import GrayboxError
from graybox.exports.showcase import Showcase, showcase_of, shown_play
from graybox.exports.tree_cover import cover_of
from graybox.fitters.registry import fitters
from graybox.pipeline.gallery import ARCADE, GalleryItem, gallery_items, unchosen_trees
from graybox.pipeline.home_page import HomePage, home_page
from graybox.replay.loaded_model import LoadedModel
from graybox.replay.messages import ClipListing, Clips
from graybox.replay.pictures import still_png
from graybox.store.catalogue import Catalogue, Inventory, Stamp, stamp_of
from graybox.store.clips import Clip, clips_in
from graybox.store.entries import Entry
from graybox.store.load_model import load_model
from graybox.store.storage import Storage
from graybox.trees.tree import Tree
from graybox.web.json_response import as_json
from graybox.web.turns import Turns


def gallery_routes(storage: Storage, catalogue: Catalogue, turns: Turns) -> Blueprint:
    routes = Blueprint("gallery", __name__)
    # A room's visitors arrive together, and all but the first should only wait for a result.
    recording, drawing = Lock(), Lock()

    @lru_cache(maxsize=1)
    def arranged(contents: Inventory) -> HomePage:
        return home_page(contents, unchosen_trees(storage))

    @cache
    def opening() -> tuple[GalleryItem, Showcase] | None:
        """Return the first bundled card's tree whose rule fits in a sentence."""
        contents = catalogue.contents()
        for item in (s.items[0] for s in arranged(contents).shelves if s.group == ARCADE):
            tree = load_model(contents.entries[item.tree.ref])
            if isinstance(tree, Tree) and (showcase := showcase_of(tree)):
                return item, showcase
        return None

    @cache
    def recorded(ref: str) -> bytes:
        play = shown_play(LoadedModel(storage, storage.resolve_stored(ref)))
        return gzip.compress(msgspec.json.encode(play), 6, mtime=0)

    @lru_cache(maxsize=128)
    def cover(entry: Entry, _stamp: Stamp) -> bytes | None:
        return cover_of(LoadedModel(storage, entry))

    @routes.get("/")
    def gallery() -> str:
        home, saved = arranged(catalogue.contents()), _clips(storage)
        return render_template(
            "gallery.html",
            home=home,
            opening=opening(),
            clips=saved.items,
            problems=home.problems + saved.problems,
        )

    @routes.get("/trees/<path:ref>")
    def trees_of_environment(ref: str) -> str:
        contents = catalogue.contents()
        entry = contents.entries.get(ref) or abort(404)
        shelves = arranged(contents).shelves_beside(entry.card.env) or abort(404)
        types = {item.tree.type for shelf in shelves for item in shelf.items}
        methods = {name: fitter.summary for name, fitter in fitters().items() if name in types}
        return render_template("gallery-trees.html", shelves=shelves, methods=methods)

    @routes.get("/opening.json")
    def opening_play() -> ResponseReturnValue:
        item, _ = opening() or abort(404)
        with recording, turns.taken():
            response = _unless_unchanged(recorded(item.tree.ref), "application/json")
        response.content_encoding = "gzip"
        return response

    @routes.get("/api/gallery")
    def gallery_data() -> Response:
        return as_json(gallery_items(catalogue.contents().listings))

    @routes.get("/api/clips")
    def clips() -> Response:
        return as_json(_clips(storage))

    @routes.get("/pictures/<any(moment, scene):kind>/<path:ref>.png")
    def picture(kind: str, ref: str) -> ResponseReturnValue:
        env = storage.find_again(ref, request.args.get("id") or None).card.env
        if png := still_png(env, "cover" if kind == "moment" else kind):
            return _unless_unchanged(png, "image/png")
        return redirect("/static/no-picture.svg")

    @routes.get("/pictures/sketch/<path:ref>.png")
    def sketched_cover(ref: str) -> ResponseReturnValue:
        entry = storage.resolve_stored(ref)
        with drawing, turns.taken():
            png = cover(entry, stamp_of(entry.path.stat()))
        return _unless_unchanged(png, "image/png") if png else picture("moment", ref)

    return routes


def _unless_unchanged(content: bytes, mimetype: str) -> Response:
    """A browser asks each time, and gets no content if it has this already."""
    response = Response(content, mimetype=mimetype, headers={"Cache-Control": "no-cache"})
    response.add_etag()
    response.make_conditional(request)
    return response


def _clips(storage: Storage) -> Clips:
    found = Clips([], [])
    for clip in chain.from_iterable(map(clips_in, storage.profiles())):
        try:
            found.items.append(_listing_of(clip, stamp_of(clip.path.stat())))
        except (GrayboxError, OSError) as error:
            found.problems.append(str(error))
    return found


@lru_cache(maxsize=4096)
def _listing_of(clip: Clip, _stamp: Stamp) -> ClipListing:
    card = clip.card
    steps = card.last - card.first + 1
    return ClipListing(clip.ref, card.saved.title, card.game, card.model_id, steps)
