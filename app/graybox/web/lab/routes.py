"""These routes serve the Lab's page, and change the storage."""

from contextlib import suppress
from functools import partial
from secrets import compare_digest, token_urlsafe
from typing import TypeVar
from urllib.parse import urlsplit

import gymnasium as gym
import msgspec
from flask import Blueprint, Response, render_template, request, send_file
from flask.typing import ResponseReturnValue
from msgspec import Struct
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import Forbidden, RequestEntityTooLarge

from graybox.envs.env_packages import is_installed, package_of
from graybox.envs.gym.known_names import names_of
from graybox.envs.gym_ids import find_registration, unversioned
from graybox.errors import GrayboxError
from graybox.fitters.registry import fitters
from graybox.pipeline.importing.file_checks import MAX_BYTES
from graybox.prose import listed
from graybox.replay.messages import Refusal
from graybox.settings.options import options_of
from graybox.settings.verbs import ALGORITHMS, TEACHER
from graybox.store.catalogue import Catalogue
from graybox.store.entries import Entry, GoneError
from graybox.store.logs.readers.formats import LOG_SUFFIXES
from graybox.store.storage import Storage
from graybox.web.json_response import as_json
from graybox.web.lab.job_cards import job_cards
from graybox.web.lab.job_forms import JobForm, Text, form_options
from graybox.web.lab.job_queue import JobQueue
from graybox.web.lab.lab_words import TABS, field_label, in_lab_words
from graybox.web.lab.log_preview import log_preview
from graybox.web.lab.removals import check_unused, model_removal, profile_removal
from graybox.web.lab.upload_form import ImportSettings, UploadForm
from graybox.web.lab.uploads import MAX_FILES, save_files
from graybox.web.lab.view_preview import preview_of

Body = TypeVar("Body", bound=Struct)

_MAX_FORM_BYTES = 100_000
_MAX_FIELDS = len(UploadForm.__struct_fields__) + len(ImportSettings.__struct_fields__)
_WITH_STRUCTURE = ("Blackjack", "CarRacing", "CliffWalking", "FrozenLake", "FrozenLake8x8", "Taxi")
_FROM_PACKAGES = ("FetchReach-v4", "highway-fast-v0", "MiniGrid-DoorKey-5x5-v0")


class _NameBody(Struct):
    name: Text


def lab_routes(storage: Storage, catalogue: Catalogue, *, read_only: bool) -> Blueprint:
    routes, jobs = Blueprint("lab", __name__), JobQueue(storage)
    csrf_token = token_urlsafe()
    if not read_only:
        jobs.sweep()

    @routes.before_request
    def check_access() -> ResponseReturnValue | None:
        given = request.headers.get("X-CSRF-Token", "").encode()
        if read_only:
            reason = "This server is read-only, and has no Lab."
        elif request.origin and urlsplit(request.origin).netloc != request.host:
            reason = "Another site may not use the Lab. Open Graybox itself."
        elif request.method != "GET" and not compare_digest(given, csrf_token.encode()):
            reason = "A change needs the header X-CSRF-Token. /api/csrf gives its value."
        else:
            return None
        if not request.path.startswith("/api/"):
            return Forbidden(reason).get_response()
        return as_json(Refusal(reason)), 403

    @routes.get("/api/csrf")
    def csrf() -> Response:
        return as_json({"token": csrf_token})

    @routes.get("/lab")
    def page() -> str:
        return render_template(
            "lab.html",
            options={**form_options(), "import": options_of(ImportSettings)},
            tabs=TABS,
            label_of=field_label,
            reworded=in_lab_words,
            algorithms=[*reversed(ALGORITHMS), TEACHER],
            fitters=fitters().values(),
            pixel_types=_types_for("pixels"),
            feature_types=_types_for("features"),
            env_ids=_env_ids(),
            current=storage.profile().name,
            max_bytes=MAX_BYTES,
            max_files=MAX_FILES,
            log_suffixes=LOG_SUFFIXES,
        )

    @routes.get("/api/jobs")
    def list_jobs() -> Response:
        records = jobs.records()
        return as_json(records and job_cards(storage, catalogue.contents(), records))

    @routes.post("/api/jobs")
    def start_job() -> Response:
        return as_json(jobs.add_form(_body(JobForm)))

    @routes.post("/api/jobs/<name>")
    def resume_job(name: str) -> Response:
        return as_json(jobs.resume(name))

    @routes.delete("/api/jobs/<name>")
    def end_job(name: str) -> Response:
        jobs.end(name)
        return as_json({})

    @routes.post("/api/uploads")
    def upload() -> Response:
        files, form = _uploaded(storage)
        return as_json(jobs.add_upload(form, partial(save_files, files)))

    @routes.post("/api/columns")
    def columns() -> Response:
        files, form = _uploaded(storage)
        with jobs.borrowed_folder() as folder:

            def reworded(text: str) -> str:
                return in_lab_words(folder.without_path(text))

            return as_json(log_preview(save_files(files, folder.upload), form.options(), reworded))

    @routes.post("/api/preview")
    def preview() -> Response:
        return as_json(preview_of(storage, _body(JobForm)))

    @routes.post("/api/profiles")
    def create_profile() -> Response:
        return as_json({"profile": storage.create_profile(_body(_NameBody).name).name})

    @routes.get("/api/removals/<name>")
    def describe_deletion(name: str) -> Response:
        return as_json(profile_removal(storage, jobs, storage.profile(name)))

    @routes.delete("/api/profiles/<name>")
    def delete_profile(name: str) -> Response:
        (profile := storage.profile(name)).check_writable()
        profile_removal(storage, jobs, profile).check(request.args.get("id"), profile.name)
        storage.delete_profile(profile)
        return as_json({})

    @routes.get("/api/models/<path:ref>")
    def download(ref: str) -> Response:
        entry = storage.find_again(ref, request.args.get("id") or None)
        if entry.point:
            raise GrayboxError(f"{ref} has no file of its own. Download the tree before the @.")
        return send_file(entry.path, as_attachment=True)

    @routes.patch("/api/models/<path:ref>")
    def rename(ref: str) -> Response:
        name = _body(_NameBody).name
        return as_json({"ref": storage.rename(_as_listed(storage, ref), name).ref})

    @routes.get("/api/removals/<profile>/<name>")
    def describe_removal(profile: str, name: str) -> Response:
        return as_json(model_removal(storage, jobs, _as_listed(storage, f"{profile}/{name}")))

    @routes.delete("/api/models/<path:ref>")
    def remove(ref: str) -> Response:
        storage.check_removable(entry := _as_listed(storage, ref))
        check_unused(jobs, entry)
        storage.remove(entry)
        return as_json({})

    @routes.errorhandler(GrayboxError)
    def refused(error: GrayboxError) -> ResponseReturnValue:
        return as_json(Refusal(in_lab_words(str(error)))), 400

    @routes.errorhandler(OSError)
    def storage_failed(error: OSError) -> ResponseReturnValue:
        return as_json(Refusal(f"{error}. Check the storage's permissions and free space.")), 507

    @routes.errorhandler(RequestEntityTooLarge)
    def too_large(_: RequestEntityTooLarge) -> ResponseReturnValue:
        limits = f"{request.max_content_length:,} bytes or {MAX_FILES} files"
        return as_json(Refusal(f"That is over the limit of {limits}. Send less.")), 413

    return routes


def _as_listed(storage: Storage, ref: str) -> Entry:
    """Return the model of this name, unless the request's `id` shows that it means another."""
    if not (content_id := request.args.get("id")):
        return storage.resolve_stored(ref)
    with suppress(GoneError):
        if (entry := storage.find_again(ref, content_id)).ref.casefold() == ref.casefold():
            return entry
    raise GrayboxError(
        f"{ref} has been renamed, replaced or removed since it was listed, so nothing is changed."
    )


def _uploaded(storage: Storage) -> tuple[list[FileStorage], UploadForm]:
    request.max_content_length, request.max_form_parts = MAX_BYTES, MAX_FILES + _MAX_FIELDS
    profile = storage.profile(request.form.get("profile"))
    return request.files.getlist("files"), UploadForm.of(request.form, profile.name)


def _body(kind: type[Body]) -> Body:
    request.max_content_length = _MAX_FORM_BYTES
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise GrayboxError(f"The request cannot be read: {error}.") from None


def _types_for(observations: str) -> str:
    return listed(
        [name for name, fitter in fitters().items() if observations in fitter.accepts], "or"
    )


def _env_ids() -> list[str]:
    known = (name for name in gym.registry if find_registration(name))
    named = {name for name in known if names_of(name) or name.startswith("ALE/")}
    # Their packages are slow to import, so the registry may not hold these yet.
    packaged = {name for name in _FROM_PACKAGES if is_installed(str(package_of(name)))}
    own = {name for name in gym.registry if unversioned(name) in _WITH_STRUCTURE}
    return sorted(named | packaged | own)
