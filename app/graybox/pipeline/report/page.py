"""A report as one HTML file that opens offline."""

from typing import Any

import msgspec

from graybox import bundled_files
from graybox.exports.inlined_html import data_url, render_inlined
from graybox.pipeline.report.document import Report, spell


def report_page(report: Report, site: str) -> bytes:
    """Return the report as one HTML file, whose links lead to the viewer at `site`."""
    plotly = data_url("plotly.js", bundled_files.plotly_script().read_bytes())
    return render_inlined(
        "report.html", plotly=plotly, site=site.rstrip("/"), **page_context(report)
    )


def page_context(report: Report) -> dict[str, Any]:
    """Return the variables that a report's template needs."""
    figures = [msgspec.to_builtins(chapter.figures) for chapter in report.chapters]
    return {"report": report, "study": report.study, "figures": figures, "spell": spell}
