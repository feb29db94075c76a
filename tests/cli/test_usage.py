import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from agentlab.cli.app import COMMANDS
from agentlab.config import Settings


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["dossier", "--parallel", "0"], "--parallel"),
        (["dossier", "--parallel", "four"], "--parallel"),
        (["dossier", "--impl", "langgraph"], "main, adk"),
        (["dossier", "--synthesis", "both"], "'sections' or 'single'"),
        (["dossier", "--model", "editor=x"], "planner, researcher"),
        (["dossier", "--model", "all=acme:x"], "No provider is named 'acme'"),
        (["dossier", "--budget", "0"], "--budget"),
        (["dossier", "--budget", "nan"], "--budget"),
        (["dossier", "  "], "0 characters"),
        (["dossier", "x" * 30_000], "30,000 characters"),
        (["dossier", "Why?", "--corpus", "absent"], "absent"),
        (["dossier", "Why?", "--corpus", "empty"], "empty"),
        (["dossier", "--corpus", "empty"], "no question"),
        (["dossier", "--case", "empty"], "request.md"),
        (["dossier", "--out", "taken"], "never overwritten"),
        (["dossier", "--out", "taken/result.md/run"], "result.md"),
        (["resume", "empty"], "not a run"),
        (["resume", "taken", "--approve", "--reject"], "contradict"),
        (["simulator", "--speed", "0"], "--speed"),
        (["simulator", "--faults", "fire"], "rate_limit"),
        (["init", "taken/result.md"], "result.md"),
        (["dosier"], "dosier"),
    ],
)
def test_bad_input_gets_a_cause_and_a_remedy_and_leaves_nothing(cli, arguments, named):
    Path("empty").mkdir()
    Path("taken").mkdir()
    Path("taken/result.md").write_text("Earlier.")
    result = cli(*arguments)
    assert named in result.refusal()
    assert len(result.stderr.splitlines()) == 2
    assert sorted(map(str, Path().rglob("*"))) == ["empty", "taken", "taken/result.md"]


def test_two_runs_in_one_second_get_a_folder_each(cli):
    folders = {cli("dossier", "Orvet ?", "--json").json["folder"] for _ in range(3)}
    assert len(folders) == len(list(Path("sorties").iterdir())) == 3


def test_a_flag_beats_the_environment_which_beats_the_file(cli, monkeypatch):
    def variables(*flags):
        config = cli("dossier", "Orvet ?", *flags, "--json").json["config"]
        levels = [config["models"][role]["thinking"] for role in ("planner", "writer")]
        return config["parallel"], config["prefetch"], *levels

    Path("agentlab.toml").write_bytes(
        '# Réglages\r\nparallel = 2\r\nprefetch = false\r\nthinking.planner = "High"\r\n'.encode(
            "cp1252"
        )
    )
    assert variables() == (2, "off", "high", "low")
    monkeypatch.setenv("AGENTLAB_PARALLEL", "3")
    monkeypatch.setenv("AGENTLAB_THINKING__WRITER", "medium")
    assert variables() == (3, "off", "high", "medium")
    assert variables("--parallel", 5, "--thinking", "writer=high") == (5, "off", "high", "high")


@pytest.mark.parametrize(
    ("content", "named"),
    [("paralel = 2", "paralel"), ("impl = adk", "line 1"), ('model.editor = "x"', "model.editor")],
)
def test_a_wrong_setting_is_named(cli, content, named):
    Path("agentlab.toml").write_text(content + "\n")
    assert named in cli("dossier", "--model", "writer=simulator:x").refusal()


def test_init_writes_settings_that_change_nothing_until_uncommented(cli):
    cli("init")
    text = Path("agentlab.toml").read_text()
    assert tomllib.loads(text) == {}
    uncommented = tomllib.loads(re.sub("^# ", "", text, flags=re.MULTILINE))
    assert set(uncommented) == set(Settings.model_fields) - {"plugins"}
    assert Settings(**uncommented).model["researcher"] == "gemini-3.5-flash-lite"


def test_init_keeps_edits_and_an_edited_prompt_is_used(cli, gemini):
    cli("init")
    cli("init", "--prompt", "planner")
    Path("prompts/planner.md").write_text("Plan {briefly}.")
    assert cli("init", "--json").json["written"] == []
    assert cli("dossier", "--case", "vendors").code == 0
    assert gemini.requests[0].config.system_instruction == "Plan {briefly}."


def test_doctor_reports_without_showing_the_key(cli, gemini, monkeypatch):
    result = cli("doctor")
    assert result.code == 0
    assert all(word in result.stdout for word in ("adk", "builtin", "GEMINI_API_KEY", "$0.3 in"))
    assert "test-key" not in result.stdout
    assert gemini.requests == []
    monkeypatch.setenv("PRIX_JSON", '{"m": {"input": 1}}')
    result = cli("doctor", "--json")
    assert result.code == 1
    assert [c["name"] for c in result.json["checks"] if c["state"] == "broken"] == ["PRIX_JSON"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command):
    assert f"agentlab {command}" in cli(command, "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "pydantic"),
        (["cost", "--dossiers", "1"], "google.genai"),
        (["bench", "--impl", "main", "--passes", "1"], "google.adk"),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "agentlab", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert " typer" in imports
    assert f" {unwanted}" not in imports


@pytest.mark.parametrize("flags", [[], ["--json"]])
@pytest.mark.parametrize(("claim", "code"), [("Total : 414 644 €.", 0), ("Total : 1 000 €.", 1)])
def test_a_closed_pipe_does_not_change_the_exit_code(cli, flags, claim, code):
    cli("init")
    Path("report.md").write_text(claim)
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "agentlab", "verify", "report.md", "ventes.csv", *flags]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, "Error" in done.stderr) == (code, False)


def test_a_terminal_that_knows_only_ascii_still_gets_the_timeline(cli):
    cli("dossier", "--out", "run")
    command = [sys.executable, "-m", "agentlab", "show", "run"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert b"research-1" in printed
