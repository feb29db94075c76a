"""The program's life: its output, its exit code, its children."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from agentlab.record.process import run_process
from tests.record import shapes
from tests.record.vendor import SENDER

PYTHON = (sys.executable, "-S", "-c")
# The second child leaves the session and ignores SIGTERM, as a daemon might.
PARENT = """
import pathlib, subprocess, sys, time
deaf = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); print(); time.sleep(60)"
plain = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"])
daemon = subprocess.Popen(
    [sys.executable, "-Su", "-c", deaf], start_new_session=True, stdout=subprocess.PIPE
)
daemon.stdout.readline()
pathlib.Path("draft").write_text(f"{plain.pid} {daemon.pid}")
pathlib.Path("draft").rename("children")
time.sleep(float(sys.argv[1]))
"""


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr("agentlab.record.process.GRACE_S", 0.2)


def survivors():
    return [pid for pid in map(int, Path("children").read_text().split()) if psutil.pid_exists(pid)]


def test_stdout_is_passed_through_and_kept(vendor, cli):
    vendor.answer = shapes.usual_answer
    Path("requests.json").write_text(json.dumps([shapes.chat()]))
    outcome = cli("record", "--out", "run", "--", *SENDER, "requests.json")
    assert (outcome.code, outcome.stdout) == (0, Path("run/output.txt").read_text())
    assert "Bonjour" in outcome.stdout
    assert "1,000 in (400 cached), 100 out (30 thinking)" in outcome.stderr


def test_a_program_that_fails_exits_1(record):
    run = record(*PYTHON, "raise SystemExit(7)")
    assert (run.code, run.measures["status"], run.measures["exit_code"]) == (1, "partial", 7)


@pytest.mark.skipif(sys.platform == "win32", reason="Execute bits")
def test_a_program_that_cannot_start_leaves_a_whole_run(record):
    Path("agent").write_text("print('no first line names an interpreter')")
    Path("agent").chmod(0o755)
    run = record("./agent")
    assert (run.code, run.measures["status"]) == (1, "partial")
    assert "could not start" in run.measures["reason"]


def test_no_call_means_no_cost_and_says_why(record, cli):
    run = record(*PYTHON, "print('done')")
    assert (run.code, run.measures["calls"], run.measures["cost_usd"]) == (1, 0, None)
    assert "set its own base URL" in run.stderr
    assert "no call went through" in cli("cost", "--runs", 5, "--from", run.folder).refusal()
    assert cli("show", run.folder).code == 0


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["--", "no-such-program"], "not a program"),
        (["--", "python agent.py"], "each word apart"),
        (["--swap", "gpt-5", "--", sys.executable], "FROM=TO"),
        (["--timeout", 0, "--", sys.executable], "no duration"),
    ],
)
def test_bad_usage_is_refused_before_any_folder(cli, words, named):
    assert named in cli("record", *words).refusal()
    assert not Path("sorties").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux hands orphans to their ancestor")
def test_children_end_with_the_program_and_others_do_not(record):
    with subprocess.Popen([*PYTHON, "input()"], stdin=subprocess.PIPE) as bystander:
        run = record(*PYTHON, PARENT, 0)
        assert bystander.poll() is None
        bystander.communicate(b"\n")
    assert (run.measures["exit_code"], survivors()) == (0, [])


def test_a_timeout_ends_the_program_and_its_children(record):
    run = record(*PYTHON, PARENT, 60, flags=["--timeout", 1.5])
    assert (run.code, run.measures["exit_code"], survivors()) == (1, None, [])
    assert "after 1.5 s" in run.measures["reason"]


@pytest.mark.skipif(sys.platform == "win32", reason="Signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_ends_them_too_and_closes_the_journal(name):
    command = [sys.executable, "-m", "agentlab", "record", "--out", "run", "--"]
    with subprocess.Popen(
        [*command, *PYTHON, PARENT, "60"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as recorder:
        while not Path("children").exists():
            assert recorder.poll() is None
            time.sleep(0.02)
        os.kill(recorder.pid, getattr(signal, name))
    assert (recorder.returncode, survivors()) == (130, [])
    assert json.loads(Path("run/mesures.json").read_text())["reason"] == "interrupted"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux hands orphans to their ancestor")
async def test_children_end_even_if_the_interruption_comes_while_the_program_starts():
    options = {"cwd": None, "stdin": None, "stderr": None, "timeout_s": None}
    running = asyncio.create_task(
        run_process(
            [*PYTHON, PARENT, "60"], environment=os.environ, stdout=len, on_exit=list, **options
        )
    )
    for _ in range(2):
        await asyncio.sleep(0)
    while not Path("children").exists():
        time.sleep(0.02)  # The loop stays blocked, so the start has not been seen to end.
    running.cancel()
    await asyncio.wait([running])
    assert survivors() == []
