"""A sales report in the terminal: what it says, without its charts and long tables."""

import textwrap
from collections.abc import Sequence

from rich import box
from rich.table import Table as RichTable

from agentlab.analyst.report.edition import Edition
from agentlab.analyst.report.markdown import written
from agentlab.analyst.report.parts import Point, Table
from agentlab.analyst.result import Analysis
from agentlab.analyst.sentences import Sentence
from agentlab.analyst.wording import Wording
from agentlab.figures.escaping import one_line
from agentlab.render.console import SIMULATED, notice, out, plain, print_json

_WIDEST = 100
_STYLES = {"good": "bold green", "bad": "bold red"}


def show_analysis(analysis: Analysis, *, as_json: bool) -> None:
    """The report or its JSON on stdout; how it went on stderr."""
    if as_json:
        print_json(analysis.as_json())
    elif analysis.was_complete:
        out.print(plain(analysis.markdown), soft_wrap=True)
    else:
        _show_report(analysis.edition)
    _show_outcome(analysis)


def _show_report(edition: Edition) -> None:
    report, words = edition.report, edition.report.words
    _say(words.plain("report.title"), "bold")
    _say(str(report.scope), "dim")
    for warning in report.warnings:
        _say(f"{words.plain('report.warning')} {warning}", "yellow")
    if edition.question:
        _heading(f"{words.plain('report.question')} {edition.question}")
        _say(edition.answer.text if edition.answer else words.plain("report.no_answer"))
        for remark in edition.answer_remarks:
            _say(remark, "dim")

    _heading(words.plain("section.key_figures"))
    _show_table(words, report.key_table)
    _say(edition.summary.text if edition.summary else "")

    _heading(words.plain("section.trends"))
    for comment in edition.comments:
        _say(comment.text, bullet="• ")
    for point in report.highlights:
        stake = words.plain("report.at_stake", amount=point.at_stake) if point.at_stake else ""
        _show_point(point, "• ", stake)
    for sentence in (sentence for point in report.trends for sentence in point.sentences):
        _say(str(sentence), bullet="• ")

    _heading(words.plain("section.charts"))
    for point in report.breakdowns:
        _say(str(Sentence.joined(point.sentences)), bullet="• ")
    _say(", ".join([*(picture.file for picture in report.pictures), *edition.model_charts]), "dim")

    _heading(words.plain("section.recommendations"))
    for number, advice in enumerate(edition.model_advice, start=1):
        _say(advice.text, bullet=f"{number}. ")
    for number, point in enumerate(edition.own_advice, start=len(edition.model_advice) + 1):
        _show_point(point, f"{number}. ")

    _heading(words.plain("section.reading"))
    if report.has_bridge:
        _show_table(words, report.bridge)
    for note in (*report.notes, edition.authorship):
        _say(note, "dim", "• ")


def _show_outcome(analysis: Analysis) -> None:
    checks = analysis.outcome.checks
    counts = f"{checks.verified} verified, {checks.wrong} wrong, {checks.unchecked} unchecked"
    if checks.from_code:
        counts += f", {checks.from_code} from the model's code"
    if analysis.outcome.written_by != "code":
        notice(f"\nFigures: {counts}.", "bold red" if checks.wrong else "green")
    if analysis.changed:
        notice(f"Changed since the run began: {', '.join(analysis.changed)}.")
    if analysis.status == "partial" and not analysis.reason:
        notice("The model did not answer the question.")
    if analysis.simulated:
        notice(SIMULATED)
    if analysis.reason:
        notice(f"Code wrote the report, because the model could not: {analysis.reason}")
        notice(f"`agentlab resume {analysis.folder}` asks it again; --budget raises the cap.")
    elif analysis.calls and not analysis.simulated:
        cost = "unknown" if analysis.cost_usd is None else f"${analysis.cost_usd:.4f}"
        notice(f"Model calls: {analysis.calls}. Cost: {cost}.", "")
    notice(f"\nReport: {analysis.folder / 'rapport.html'}", "bold")


def _heading(text: str) -> None:
    out.print()
    _say(text, "bold blue")


def _show_point(point: Point, bullet: str, *more: str) -> None:
    _say(str(point.headline), _STYLES.get(point.tone, "bold"), bullet)
    sentences: Sequence[str] = [*map(str, point.sentences), *more]
    _say(" ".join(sentences), bullet=" " * len(bullet))


def _say(text: str, style: str = "", bullet: str = "") -> None:
    """Rich would wrap at a no-break space, in the middle of a French figure."""
    lines = textwrap.wrap(
        one_line(text),
        min(out.width, _WIDEST),
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_on_hyphens=False,
    )
    for line in lines:
        out.print(plain(line, style), soft_wrap=True)


def _show_table(words: Wording, table: Table) -> None:
    """In a narrow terminal the labels fold, and the figures stay whole."""
    rows = [[written(words, cell) for cell in row] for row in table.all_rows]
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    shown.add_column(plain(table.headers[0]), overflow="fold")
    for header, *cells in list(zip(table.headers, *rows, strict=True))[1:]:
        width = max(map(len, cells))
        shown.add_column(plain(header), justify="right", overflow="fold", min_width=width)
    for row in rows:
        shown.add_row(*map(plain, row))
    out.print(shown)
