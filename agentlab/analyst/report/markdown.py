"""The report as `rapport.md`."""

import re
from collections.abc import Iterable, Iterator, Sequence

from agentlab.analyst.report.edition import Edition
from agentlab.analyst.report.parts import Cell, Picture, Point, Quantity, Table
from agentlab.analyst.sentences import Sentence
from agentlab.analyst.wording import Wording
from agentlab.figures.escaping import escape, one_line, printable


def markdown_of(edition: Edition) -> str:
    blocks = [
        *_opening(edition),
        *_key_figures(edition),
        *_trends(edition),
        *_charts(edition),
        *_recommendations(edition),
        *_appendix(edition),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _opening(edition: Edition) -> Iterator[str]:
    report, words = edition.report, edition.report.words
    yield f"# {words.plain('report.title')}"
    yield f"{_text(report.scope)}." if report.scope else ""
    yield from (f"> **{notice}**" for notice in edition.notices)
    yield from (f"> **{words.plain('report.warning')}** {_text(w)}" for w in report.warnings)
    if edition.question:
        yield f"**{words.plain('report.question')}** {escape(edition.question)}"
        yield edition.answer.markdown if edition.answer else words.plain("report.no_answer")
        yield from map(escape, edition.answer_remarks)


def _key_figures(edition: Edition) -> Iterator[str]:
    report, words = edition.report, edition.report.words
    yield f"## 1. {words.plain('section.key_figures')}"
    yield f"**{_text(report.total)}**"
    yield _table(words, report.key_table)
    yield edition.summary.markdown if edition.summary else ""
    yield f"### {words.plain('report.highlights')}"
    yield "\n".join(f"- {_text(point.headline)}" for point in report.top_highlights)
    yield _image(report.opening_picture)


def _trends(edition: Edition) -> Iterator[str]:
    report, words = edition.report, edition.report.words
    yield f"## 2. {words.plain('section.trends')}"
    yield from (comment.markdown for comment in edition.comments)
    for points, picture in report.illustrated_findings:
        for point in points:
            at_stake = words("report.at_stake", amount=point.at_stake or "")
            yield f"**{_text(point.headline)}** {_joined([*point.sentences, at_stake])}"
        yield _image(picture)
    if not report.findings:
        yield _headed(report.highlights[0])
    for point in report.trends:
        yield f"### {_text(point.headline)}" if point.headline else ""
        yield "\n".join(f"- {_text(sentence)}" for sentence in point.sentences)
        yield _image(point.picture)


def _charts(edition: Edition) -> Iterator[str]:
    report, words = edition.report, edition.report.words
    yield f"## 3. {words.plain('section.charts')}"
    for point in report.breakdowns:
        yield from (f"### {_text(point.headline)}", _joined(point.sentences), _image(point.picture))
    if not report.breakdowns:
        yield words.plain("report.no_breakdown")
    caption = words.plain("report.chart_by_model")
    yield from (f"*{caption}*\n\n![{caption}]({file})" for file in edition.model_charts)


def _recommendations(edition: Edition) -> Iterator[str]:
    yield f"## 4. {edition.report.words.plain('section.recommendations')}"
    items = [advice.markdown for advice in edition.model_advice]
    items += map(_headed, edition.own_advice)
    yield "\n".join(f"{number}. {item}" for number, item in enumerate(items, start=1))


def _appendix(edition: Edition) -> Iterator[str]:
    report, words = edition.report, edition.report.words
    yield "---"
    for table in report.tables:
        yield from (f"### {escape(table.title)}", _table(words, table))
    yield f"### {words.plain('section.reading')}"
    # Fenced, since sums of rows that are not sales must not be read as claims about the sales.
    bridge = _bridge_lines(words, report.bridge) if report.has_bridge else []
    yield _fenced([*bridge, *report.notes])
    yield edition.authorship
    if edition.contribution:
        yield from (edition.contribution.account, edition.contribution.footnotes)


def _bridge_lines(words: Wording, bridge: Table) -> list[str]:
    """A label, its rows and its amount on each line, in columns."""
    rows = [[written(words, cell) for cell in row] for row in bridge.all_rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        f"{label.ljust(widths[0])}  {count.rjust(widths[1])}  {amount.rjust(widths[2])}"
        for label, count, amount in rows
    ]
    return [*lines, ""]


def written(words: Wording, cell: Cell) -> str:
    return cell.written(words).text if isinstance(cell, Quantity) else one_line(cell or "")


def _headed(point: Point) -> str:
    return f"**{_text(point.headline)}** {_joined(point.sentences)}"


def _text(sentence: Sentence) -> str:
    return escape(str(sentence))


def _joined(sentences: Sequence[Sentence]) -> str:
    return _text(Sentence.joined(sentences))


def _image(picture: Picture | None) -> str:
    return f"![{escape(picture.chart.title)}]({picture.file})" if picture else ""


def _table(words: Wording, table: Table) -> str:
    def cell_text(cell: Cell) -> str:
        return escape(cell) if isinstance(cell, str) else written(words, cell)

    rule = ["---", *["---:"] * (len(table.headers) - 1)]
    rows = [map(escape, table.headers), rule, *(map(cell_text, row) for row in table.all_rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _fenced(lines: Iterable[str]) -> str:
    text = "\n".join(printable(line).replace("\n", " ") for line in lines)
    fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", text)])))
    return f"{fence}text\n{text}\n{fence}"
