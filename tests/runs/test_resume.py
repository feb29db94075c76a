"""The real process, killed or starved, then resumed."""

import resource
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from agentlab.resources import bundled
from agentlab.runs.folders import exclusive
from tests.support import journal_of

FLAGS = ["--prefetch", "off"]


def start(*arguments, **options):
    command = [sys.executable, "-m", "agentlab", "dossier", *FLAGS, "--out", "run", *arguments]
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    )


def hear_ctrl_c():
    """Tests run as a background job would hand down their deafness to it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def signal_at(gemini, request_number, signal_number, *arguments):
    """Run a dossier, and signal it as the server receives that request."""
    received = threading.Event()

    def script(request):
        if len(gemini.requests) == request_number:
            received.set()
            return "timeout"
        return None

    gemini.script = script
    with start(*arguments, preexec_fn=hear_ctrl_c) as process:
        assert received.wait(120)
        process.send_signal(signal_number)
        stderr = process.communicate()[1]
    gemini.script = lambda request: None
    return process.returncode, stderr


def assert_resumes_to_the_same_dossier(cli):
    in_flight = len(journal_of("run", "envoi ")) - len(journal_of("run", "appel "))
    resumed = cli("resume", "run", "--json").json
    whole = cli("dossier", *FLAGS, "--impl", resumed["impl"], "--out", "whole", "--json").json
    assert (resumed["status"], resumed["resumed"]) == ("complete", True)
    assert Path("run/dossier.md").read_text() == Path("whole/dossier.md").read_text()
    assert resumed["cost_usd"] == pytest.approx(whole["cost_usd"])
    assert len(journal_of("run", "envoi ")) == whole["calls"] + in_flight
    assert in_flight <= 4
    assert (resumed["unconfirmed_usd"] > 0) == (in_flight > 0)


@pytest.mark.parametrize(
    ("impl", "request_number"),
    [("main", 1), ("main", 4), ("main", 11), ("main", 18), ("main", 23), ("adk", 7), ("adk", 21)],
)
def test_after_a_kill_only_the_calls_in_flight_are_paid_again(cli, gemini, impl, request_number):
    signal_at(gemini, request_number, signal.SIGKILL, "--impl", impl)
    assert cli("show", "run").code == 0
    assert_resumes_to_the_same_dossier(cli)


@pytest.mark.parametrize("impl", ["main", "adk"])
def test_ctrl_c_exits_130_and_can_be_resumed(cli, gemini, impl):
    code, stderr = signal_at(gemini, 6, signal.SIGINT, "--impl", impl)
    assert code == 130
    assert "Traceback" not in stderr
    assert_resumes_to_the_same_dossier(cli)


def test_a_full_disk_stops_the_run_and_loses_nothing(cli, gemini):
    cli("dossier", "--out", "indexed")
    limit = (30_000, 30_000)
    with start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)) as process:
        stderr = process.communicate()[1]
    assert process.returncode == 3
    assert "No room left" in stderr
    assert "Traceback" not in stderr
    assert_resumes_to_the_same_dossier(cli)


@pytest.fixture
def stopped(cli, gemini):
    shutil.copytree(bundled("samples") / "vendors", "case")
    gemini.play(*[None] * 7, "daily_quota")
    assert cli("dossier", *FLAGS, "--case", "case", "--out", "run").code == 3
    return Path("run")


def test_a_torn_last_line_is_tolerated(cli, stopped):
    with (stopped / "journal.jsonl").open("ab") as journal:
        journal.write('{"nom":"appel é'.encode()[:-1])
    assert cli("resume", stopped).code == 0
    assert journal_of(stopped)[-1]["nom"] == "fin complete"


def test_a_changed_corpus_is_named(cli, stopped):
    Path("case/corpus/note.md").write_text("Une note de plus.")
    result = cli("resume", stopped, "--json")
    assert "Changed since the run began: corpus" in result.stderr
    assert result.json["changed"] == ["corpus"]


def test_a_run_is_resumed_from_any_folder(cli, stopped, monkeypatch):
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert cli("resume", "../run", "--json").json["changed"] == []


def test_two_processes_cannot_write_one_run(cli, stopped):
    before = (stopped / "journal.jsonl").read_bytes()
    with exclusive(stopped):
        assert "Another agentlab process" in cli("resume", stopped).refusal()
    assert (stopped / "journal.jsonl").read_bytes() == before


def test_resuming_a_finished_run_changes_nothing(cli, gemini):
    cli("dossier", "--out", "run")
    before, requests = (
        {path: path.read_bytes() for path in Path("run").iterdir()},
        len(gemini.requests),
    )
    result = cli("resume", "run", "--json")
    assert result.json["status"] == "complete"
    assert "already ended" in result.stderr
    assert {path: path.read_bytes() for path in Path("run").iterdir()} == before
    assert len(gemini.requests) == requests
