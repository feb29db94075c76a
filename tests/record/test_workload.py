"""A program as a bench's workload."""

import json
import shlex
import sys
from pathlib import Path

from tests.record import shapes
from tests.record.vendor import SENDER
from tests.support import KEY, journal_of


def line(*words):
    return shlex.join(map(str, words))


def test_a_case_reaches_the_program_as_it_is(cli):
    text = "$(touch run) `id` {MODE} {input} 'é' \"; rm x"
    Path("cases.jsonl").write_text(json.dumps({"id": "odd", "input": text}))
    Path("echo.py").write_text(
        "import json, os, sys\n"
        "print(json.dumps([sys.argv[1:], sys.stdin.buffer.read().decode(), os.environ['MODE']]))"
    )
    command = line(sys.executable, "-S", "echo.py", "{input}", "{MODE}")
    flags = ["--vary", "MODE=a,b", "--cases", "cases.jsonl", "--passes", 1, "--out", "bench"]
    assert cli("bench", "--run", command, *flags).code == 0
    seen = sorted(json.loads(file.read_text()) for file in Path("bench").rglob("output.txt"))
    assert seen == [[[text, mode], text, mode] for mode in "ab"]
    assert not Path("run").exists()


def test_trials_share_one_cap_and_resume_finishes_them(vendor, cli, monkeypatch):
    vendor.answer = shapes.usual_answer
    cent_a_call = {"input": 0, "output": 100}
    monkeypatch.setenv("PRIX_JSON", json.dumps({shapes.GPT: cent_a_call}))
    Path("requests.json").write_text(json.dumps([shapes.chat(max_tokens=100)] * 2))
    flags = ["--passes", 3, "--budget", 0.035, "--out", "bench"]
    assert cli("bench", "--run", line(*SENDER, "requests.json"), *flags).code == 3
    assert len(vendor.received) <= 3
    resumed = cli("resume", "bench", "--budget", 1, "--json")
    assert [run["cost_usd"] for run in resumed.json["configs"][0]["runs"]] == [0.02] * 3
    journaled = [call for file in Path("bench").rglob("journal.jsonl") for call in paid(file)]
    assert len(journaled) == len(vendor.received)
    assert cli("cost", "--runs", 100, "--from", "bench", "--json").json["total_usd"] == 2


def paid(journal):
    return [call for call in journal_of(journal.parent, "appel") if "usage" in call]


def test_a_failed_trial_keeps_the_end_of_its_stderr_without_the_key(vendor, cli):
    Path("fail.py").write_text("import os\nraise ValueError(os.environ['OPENAI_API_KEY'])")
    cli("bench", "--run", line(sys.executable, "-S", "fail.py"), "--passes", 1, "--out", "bench")
    [kept] = Path("bench").rglob("stderr.txt")
    assert "ValueError: ***" in kept.read_text()
    assert KEY not in kept.read_text()
