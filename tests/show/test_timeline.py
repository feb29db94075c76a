import io
from types import SimpleNamespace

import pytest
from rich.cells import cell_len
from rich.console import Console

from agentlab.render import timeline as module
from agentlab.render.timeline import LiveTimeline, timeline
from agentlab.runs.events import TaskEnded
from agentlab.runs.run import Run
from tests.cost.journals import Recording


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def run():
    recording = Recording("run").task("planner", "plan", (0, 2))
    recording.begin("researcher", "research-1", 2, ["plan"], "価格と\n遅延 " * 20)
    recording.call("researcher", "research-1", (2, 2.001), outcome="rate_limit")
    recording.call("researcher", "research-1", (4, 6), attempt=2, wait_s=1.999)
    recording.call("researcher", "research-1", (7, 8)).write(TaskEnded(at_s=8, task="research-1"))
    recording.begin("researcher", "research-2", 8, ["plan"]).send("researcher", "research-2", 8)
    return Run.open(recording.folder)


def drawn(renderable, width=80, encoding="utf-8"):
    file = io.TextIOWrapper(io.BytesIO(), encoding=encoding, errors="replace")
    Console(file=file, width=width).print(renderable)
    file.seek(0)
    return file.read().splitlines()


def test_calls_failures_waits_and_queues_can_be_told_apart_without_colour(run):
    _, _, first, second, _, legend, *_ = drawn(timeline(run, 10))
    assert "x~~~~~~██████────▓▓▓" in first
    assert first.endswith("6.00 s 3 calls 1x")
    assert "····░░░░░░░" in second
    assert "█ call" in legend


def test_a_task_that_never_ended_is_called_unfinished_only_once_the_run_is_over(run):
    assert "unfinished" in drawn(timeline(run))[3]
    assert "unfinished" not in drawn(timeline(run, 10))[3]


@pytest.mark.parametrize("width", [50, 80, 200])
def test_each_task_takes_one_line_at_any_width(run, width):
    lines = drawn(timeline(run, 10), width)
    assert max(map(cell_len, lines)) <= width
    assert lines[4].endswith("10.0 s")


def test_a_terminal_without_unicode_gets_ascii_bars(run):
    assert "x~~~~~~######----===" in drawn(timeline(run, 10), encoding="ascii")[2]


@pytest.mark.parametrize("file", [Terminal, io.StringIO])
def test_the_live_timeline_draws_on_a_terminal_only(run, monkeypatch, file):
    screen = file()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(module, "err", Console(file=screen, force_terminal=True))
    with LiveTimeline() as live:
        live.heading = "pass 1 of 5"
        live.watch(SimpleNamespace(run=run, now=lambda: 10))
        with live.paused():
            before_the_prompt = screen.getvalue()
    if file is Terminal:
        assert "pass 1 of 5" in before_the_prompt
        assert "research-2" in before_the_prompt
        assert before_the_prompt.endswith("\x1b[2K")
        assert screen.getvalue().count("research-2") > before_the_prompt.count("research-2")
    else:
        assert screen.getvalue() == ""
