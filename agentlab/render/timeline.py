"""A run's phases and tasks as bars, drawn once or kept up to date while the run goes."""

from collections import defaultdict
from collections.abc import Collection, Iterator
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
UNANSWERED = Mark("░", "?", "cyan", "no reply yet")
WORK = Mark("─", "-", "green", "tools")
QUEUED = Mark("·", ".", "dim", "no free lane")
WAIT = Mark("~", "~", "yellow", "limit or back-off")
FAILED = Mark("x", "x", "bold red", "failed")
_LEGEND = (CALL, NEXT_CALL, UNANSWERED, WORK, QUEUED, WAIT, FAILED)

Stretch = tuple[Mark, float, float]
_FIGURES_WIDTH = 21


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
            if first >= last and mark not in (WAIT, QUEUED):  # However brief, it is seen.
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
    spans, calls, sent = dict(run.spans), list(run.calls), list(run.unanswered.values())
    by_task: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        by_task[call.task].append(call)
    ended = {call.call_id for call in calls}
    pending: dict[str, list[Stretch]] = defaultdict(list)
    for request in (request for request in sent if request.call_id not in ended):
        cut_s = next((r.at_s for r in run.resumes if r.at_s >= request.at_s), end_s)
        pending[request.task].append((UNANSWERED, request.at_s, cut_s))

    rows = []
    for phase in dict.fromkeys(span.phase for span in spans.values()):
        members = [span for span in spans.values() if span.phase == phase]
        if len(members) > 1:
            first_s = min(span.start_s for span in members)
            last_s = max(end_s if span.end_s is None else span.end_s for span in members)
            rows.append(_Row(f"  {phase}", "bold", [(PHASE, first_s, last_s)], last_s - first_s))
        for span in members:
            stop_s = end_s if span.end_s is None else span.end_s
            made = by_task[span.task]
            stretches = [
                (QUEUED, _ready_s(span, spans), span.start_s),
                (WORK, span.start_s, stop_s),
                *_attempts(made),
                *pending[span.task],
            ]
            star = "*" if span.task in critical else " "
            name = f"  {span.task}" if len(members) > 1 else span.task
            label = f"{star} {name} {' '.join(span.title.split())}".rstrip()
            note = _note(span, made, going=now_s is not None)
            rows.append(
                _Row(label, "red" if span.error else "", stretches, stop_s - span.start_s, note)
            )
    return _Timeline(rows, end_s) if rows else Text("No task has started.", "dim")


def seconds(value: float) -> str:
    return f"{value:.{2 if value < 10 else 1 if value < 1000 else 0}f} s"


def _ready_s(span: Span, spans: dict[str, Span]) -> float:
    ends = [spans[need].end_s or 0 for need in span.needs if need in spans]
    return min(max(ends, default=span.start_s), span.start_s)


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
