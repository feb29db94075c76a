"""A sales report in the terminal, and what a dry run would send."""

from rich import box
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, ImageItem, Markdown, TableElement
from rich.padding import Padding
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from agentlab.analyst.agent.brief import Brief
from agentlab.analyst.agent.table import FILE_NAME
from agentlab.analyst.report.document import for_display
from agentlab.analyst.result import Analysis
from agentlab.figures.escaping import printable
from agentlab.render.console import SIMULATED, notice, out, print_json

# Rich wraps at no-break spaces, in the middle of a French figure. It lays out stand-ins instead.
_GLUED = str.maketrans("\u00a0\u202f", "\ue000\ue001")
_UNGLUED = {stand_in: space for space, stand_in in _GLUED.items()}


class _ChartName(ImageItem):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text.assemble(self.text, "  ", (self.destination, "dim"), end="")


class _Quoted(CodeBlock):
    """No highlighting: its import costs more than the rest of the display."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Padding(Text(self.text.plain.rstrip()), (0, 0, 0, 3), expand=False)


class _WholeFigures(TableElement):
    """Rich would cut a figure short in a narrow terminal; the labels fold instead."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            assert isinstance(table, Table)
            table.box, table.show_edge = box.SIMPLE_HEAD, False
            for column in table.columns:
                column.overflow = "fold"
                column.min_width = max(map(len, map(str, column.cells)), default=0)
            table.columns[0].min_width = None
            yield table


class _Report(Markdown):
    elements = Markdown.elements | {
        "image": _ChartName,
        "fence": _Quoted,
        "table_open": _WholeFigures,
    }

    def __init__(self, markdown: str) -> None:
        super().__init__(printable(markdown).translate(_GLUED), hyperlinks=False)
        # A pipe, or NO_COLOR, would lose the line through a wrong figure: keep the tildes.
        for token in (child for parent in self.parsed for child in parent.children or ()):
            if token.tag == "s":
                token.type, token.tag, token.content = "text", "", token.markup

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for part in super().__rich_console__(console, options):
            for segment in [part] if isinstance(part, Segment) else console.render(part, options):
                yield segment._replace(text=segment.text.translate(_UNGLUED))


def show_analysis(analysis: Analysis, *, as_json: bool) -> None:
    """The report or its JSON on stdout; how it went on stderr."""
    if as_json:
        print_json(analysis.as_json())
    else:
        out.print(_Report(for_display(analysis.markdown)))
    checks = analysis.findings.checks
    counts = [
        f"{checks.verified} verified",
        f"{checks.wrong} wrong",
        f"{checks.unchecked} unchecked",
    ]
    counts += [f"{checks.from_code} from the model's code"] * bool(checks.from_code)
    notice(f"\nFigures: {', '.join(counts)}.", "bold red" if checks.wrong else "green")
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
    notice(f"Report: {analysis.folder / 'rapport.html'}", "bold")


def show_brief(brief: Brief, *, as_json: bool) -> None:
    """Printed unwrapped, so that it is the very text that would leave."""
    sent = {"instruction": brief.instruction, "tool": brief.tool, "message": brief.message}
    if as_json:
        print_json({"dry_run": True, **sent, "files": {FILE_NAME: brief.table.csv}})
    else:
        to = "the sandbox" if brief.tool else "the model"
        for title, text in (*sent.items(), (f"{FILE_NAME}, for {to}", brief.table.csv)):
            if text:
                out.rule(title, align="left")
                out.file.write(printable(text) + "\n")
    notice("Dry run: nothing was sent, and nothing was written.", "")
