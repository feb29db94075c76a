"""The files of a report's folder that people read."""

from base64 import b64encode
from functools import partial

from agentlab.analyst.report.edition import Edition
from agentlab.analyst.report.markdown import markdown_of, written
from agentlab.render.charts import draw_chart
from agentlab.render.pages import render_page
from agentlab.render.workbook import workbook_of


def draw_charts(edition: Edition) -> dict[str, bytes]:
    report = edition.report
    charts = {picture.file: draw_chart(picture.chart, report.words) for picture in report.pictures}
    return charts | dict(edition.model_charts)


def documents(edition: Edition, charts: dict[str, bytes]) -> dict[str, str | bytes]:
    report = edition.report
    page = render_page(
        "rapport.html",
        edition=edition,
        report=report,
        say=report.words.plain,
        written=partial(written, report.words),
        images={file: b64encode(png).decode() for file, png in charts.items()},
    )
    return {
        "rapport.html": page,
        "rapport.xlsx": workbook_of([*report.sheets, report.bridge]),
        "rapport.md": markdown_of(edition),
    }
