"""These routes serve the reports of studies."""

from io import BytesIO
from typing import TYPE_CHECKING

from flask import Blueprint, Response, render_template, request, send_file
from flask.typing import ResponseReturnValue

from graybox.errors import GrayboxError, one_of
from graybox.store.storage import Storage
from graybox.store.study_results import Study, read_study, study_profiles
from graybox.web.json_response import as_json

if TYPE_CHECKING:
    from graybox.pipeline.report.document import Report


def report_routes(storage: Storage) -> Blueprint:
    routes = Blueprint("reports", __name__)

    def report_of(name: str) -> "Report":
        # The import is late, so that the viewer starts without SciPy.
        from graybox.pipeline.report.document import report_of

        return report_of(storage, storage.profile(name))

    def listing(problem: str | None = None) -> str:
        studies: dict[str, Study] = {}
        problems = [problem] if problem else []
        for profile in study_profiles(storage):
            try:
                studies[profile.name] = read_study(profile)
            except GrayboxError as error:
                problems.append(str(error))
        return render_template("reports.html", studies=studies, problems=dict.fromkeys(problems))

    routes.add_url_rule("/reports", view_func=listing)

    @routes.get("/reports/<name>")
    def page(name: str) -> ResponseReturnValue:
        from graybox.pipeline.report.page import page_context

        try:
            return render_template("report.html", site="", **page_context(report_of(name)))
        except GrayboxError as error:
            return listing(str(error)), 404

    @routes.get("/reports/<name>/report.html")
    def file(name: str) -> Response:
        from graybox.pipeline.report.page import report_page

        content = BytesIO(report_page(report_of(name), request.host_url))
        return send_file(content, as_attachment=True, download_name=f"{name}.html")

    @routes.get("/reports/<name>/<table>.csv")
    def spreadsheet(name: str, table: str) -> Response:
        sheets = report_of(name).spreadsheets()
        content = BytesIO(sheets[one_of(table, sheets, "table")])
        return send_file(content, as_attachment=True, download_name=f"{name}-{table}.csv")

    @routes.get("/api/studies/<name>")
    def results(name: str) -> Response:
        from graybox.pipeline.report.current_names import with_current_names

        profile = storage.profile(name)
        return as_json(with_current_names(storage, read_study(profile), profile))

    return routes
