"""A run's phases and tasks as bars, drawn once or kept up to date while the run goes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, groupby
from typing import NamedTuple, Self

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.live import Live
from rich.text import Text

from agentlab.render.console import err, plain
from agentlab.runs.events import Call
from agentlab.runs.journal import Journal
from agentlab.runs.run import Run, Span


class Mark(NamedTuple):
    """Each has its own character, so that colour is never needed to read a bar."""

    glyph: str
    ascii: str
    style: str
    meaning: str

    def char(self, options: ConsoleOptions) -> str:
        return self.ascii if options.ascii_only else self.glyph


BLANK = Mark(" ", " ", "", "")
PHASE = Mark("━", "_", "bold", "")
CALL = Mark("█", "#", "cyan", "call")
NEXT_CALL = Mark("▓", "=", "blue", "next call")
UNANSWERED = Mark("░", "?", "cyan", "no reply")
WORK = Mark("─", "-", "green", "tools, checks")
QUEUED = Mark("·", ".", "dim", "queued")
WAIT = Mark("~", "~", "yellow", "wait")
FAILED = Mark("x", "x", "bold red", "failed")
PREDICTED = Mark("▒", "+", "magenta", "predicted")
_LEGEND = (PREDICTED, CALL, NEXT_CALL, UNANSWERED, WORK, QUEUED, WAIT, FAILED)

Stretch = tuple[Mark, float, float]
_FIGURES_WIDTH = 21
_MOST_ROWS = 24


@dataclass(frozen=True)
class _Row:
    label: str
    style: str
    stretches: list[Stretch]
    """Later ones are drawn over earlier ones."""
    seconds: float
    note: str = ""


@dataclass(frozen=True)
class _Timeline:
    rows: list[_Row]
    end_s: float

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        longest = max((len(row.label) for row in self.rows), default=0)
        label_width = min(longest, max(16, options.max_width * 3 // 10))
        width = max(options.max_width - label_width - _FIGURES_WIDTH - 1, 8)
        used: set[Mark] = set()
        for row in self.rows:
            cells = self._cells(row, width)
            used.update(cells)
            line = plain(row.label, row.style)
            line.truncate(label_width, overflow="crop" if options.ascii_only else "ellipsis")
            line = Text.assemble(line, " " * (label_width + 1 - line.cell_len), no_wrap=True)
            for mark, alike in groupby(cells):
                line.append(mark.char(options) * len(list(alike)), mark.style)
            line.append(f"{seconds(row.seconds):>9} {row.note}".rstrip(), row.style)
            yield line
        yield Text(f"{'':{label_width}} 0{seconds(self.end_s):>{width - 1}}", "dim", no_wrap=True)
        yield Text("  ").join(
            Text.assemble((mark.char(options), mark.style), (f" {mark.meaning}", "dim"))
            for mark in _LEGEND
            if mark in used
        )

    def _cells(self, row: _Row, width: int) -> list[Mark]:
        cells, scale = [BLANK] * width, width / (self.end_s or 1)
        for mark, start_s, end_s in row.stretches:
            first, last = round(start_s * scale), min(round(end_s * scale), width)
            if mark in (WAIT, QUEUED) and (end_s - start_s) * scale < 0.5:
                continue
            if first >= last:  # However brief, work is seen.
                first = min(first, width - 1)
                last = first + 1
            cells[first:last] = [mark] * (last - first)
        return cells


def timeline(
    run: Run, now_s: float | None = None, *, critical: Collection[str] = ()
) -> RenderableType:
    """`now_s` is the clock of a run that is still going. `critical` tasks are starred."""
    end_s = max(run.last_s, now_s or 0)
    # Copies, because the run may grow while the live display's thread reads it.
    spans, calls = dict(run.spans), list(run.calls)
    row_of = {task: task for task in spans}
    if run.is_program and len(spans) > _MOST_ROWS:
        spans, row_of = _packed(spans.values(), end_s)
        critical = {row_of[task] for task in critical}
    made: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        made[row_of.get(call.task, call.task)].append(call)
    pending: dict[str, list[Stretch]] = defaultdict(list)
    for sent, cut_s in run.cut_off():
        stretch = (UNANSWERED, sent.at_s, end_s if cut_s is None else cut_s)
        pending[row_of.get(sent.task, sent.task)].append(stretch)

    def detail(span: Span, stop_s: float) -> tuple[list[Stretch], str]:
        stretches = [(WORK, span.start_s, stop_s), *_attempts(made[span.task]), *pending[span.task]]
        return stretches, _note(span, made[span.task], going=now_s is not None)

    if not spans:
        return Text("No model was called." if run.ended else "No task has started.", "dim")
    return _Timeline(list(_rows(spans, end_s, critical, detail)), end_s)


def _packed(spans: Collection[Span], end_s: float) -> tuple[dict[str, Span], dict[str, str]]:
    """Many conversations on few rows, and the row of each. Those that follow each other share one.

    With too many agents for that, as when each instruction quotes its task, rows go by model.
    """
    by_model = len({span.phase for span in spans}) > _MOST_ROWS
    groups: dict[str, list[Span]] = defaultdict(list)
    for span in spans:
        groups[span.title if by_model else span.phase].append(span)
    most_lanes = max(_MOST_ROWS // len(groups), 1)
    rows, row_of = {}, {}
    for group, members in groups.items():
        lanes: list[Span] = []
        for span in members:
            lane = min(lanes, key=lambda lane: lane.end_s or 0, default=None)
            if lane is None or ((lane.end_s or 0) > span.start_s and len(lanes) < most_lanes):
                name = f"{group} lane {len(lanes) + 1}" if lanes else group
                lane = rows[name] = Span(name, group, "", [], span.start_s)
                lanes.append(lane)
            lane.end_s = max(lane.end_s or 0, end_s if span.end_s is None else span.end_s)
            row_of[span.task] = lane.task
    return rows, row_of


def predicted_timeline(
    spans: Sequence[Span], end_s: float, critical: Collection[str]
) -> RenderableType:
    def detail(span: Span, stop_s: float) -> tuple[list[Stretch], str]:
        return [(PREDICTED, span.start_s, stop_s)], ""

    by_name = {span.task: span for span in spans}
    return _Timeline(list(_rows(by_name, end_s, critical, detail)), end_s)


def _rows(
    spans: dict[str, Span],
    end_s: float,
    critical: Collection[str],
    detail: Callable[[Span, float], tuple[list[Stretch], str]],
) -> Iterator[_Row]:
    stops = {name: end_s if span.end_s is None else span.end_s for name, span in spans.items()}
    for phase in dict.fromkeys(span.phase for span in spans.values()):
        members = [span for span in spans.values() if span.phase == phase]
        if len(members) > 1:
            first_s = min(span.start_s for span in members)
            last_s = max(stops[span.task] for span in members)
            yield _Row(f"  {phase}", "bold", [(PHASE, first_s, last_s)], last_s - first_s)
        for span in members:
            stretches, note = detail(span, stops[span.task])
            ready_s = max((stops[n] for n in span.needs if n in stops), default=span.start_s)
            star = "*" if span.task in critical else " "
            indent = "  " * (len(members) > 1)
            yield _Row(
                f"{star} {indent}{span.task} {' '.join(span.title.split())}".rstrip(),
                "red" if span.error else "",
                [(QUEUED, min(ready_s, span.start_s), span.start_s), *stretches],
                stops[span.task] - span.start_s,
                note,
            )


def seconds(value: float) -> str:
    return f"{value:.{2 if value < 10 else 1 if value < 1000 else 0}f} s"


def _attempts(calls: list[Call]) -> Iterator[Stretch]:
    """Failures come last, so that nothing hides them."""
    for mark, call in zip(cycle((CALL, NEXT_CALL)), (c for c in calls if c.outcome == "ok")):
        yield mark, call.start_s, call.at_s
    yield from ((WAIT, call.start_s - call.wait_s, call.start_s) for call in calls)
    yield from ((FAILED, call.start_s, call.at_s) for call in calls if call.outcome != "ok")


def _note(span: Span, calls: list[Call], *, going: bool) -> str:
    if span.error:
        return "FAILED"
    if span.end_s is None and not going:
        return "unfinished"
    failed = sum(call.outcome != "ok" for call in calls)
    count = f"{len(calls)} call{'s' * (len(calls) > 1)}" if calls else ""
    return f"{count} {failed}x" if failed else count


class LiveTimeline:
    """The watched run on stderr, erased on exit. It does nothing unless stderr is a terminal."""

    def __init__(self, heading: str = "") -> None:
        self.heading = heading
        self._journal: Journal | None = None
        self._live: Live | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    def watch(self, journal: Journal) -> None:
        self._journal = journal
        self._start()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave the terminal to a prompt."""
        self._stop()
        yield
        self._start()

    def _start(self) -> None:
        if self._live is None and self._journal and err.is_terminal and err.file.isatty():
            # Drawing holds the interpreter, which the run being timed shares: draw seldom.
            self._live = Live(
                get_renderable=self._frame,
                console=err,
                transient=True,
                refresh_per_second=4,
                redirect_stdout=False,
            )
            self._live.start()

    def _stop(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def _frame(self) -> RenderableType:
        assert self._journal
        bars = timeline(self._journal.run, self._journal.now())
        if isinstance(bars, _Timeline):  # In a short terminal, the latest rows are the live ones.
            bars = _Timeline(bars.rows[-max(err.height - 5, 1) :], bars.end_s)
        return Group(plain(self.heading, "bold"), bars) if self.heading else bars
