"""The manual cannot drift: its commands run, its links lead somewhere, its tutorial builds."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest

from tests.docs.pages import PAGES, REFERENCE, ROOT, blocks, command_reference

PLUGINS = ROOT / "docs/plugins.md"


def commands(page, language):
    lines = (
        line for block in blocks(page, language) for line in block.replace("\\\n", "").splitlines()
    )
    found = (
        re.search(r"(?:^|\.venv/bin/|^\$ |^(?:\w+=\S+ )+)agentlab (.*)", line) for line in lines
    )
    return [shlex.split(match[1], comments=True) for match in found if match]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if commands(page, "sh") and page != PLUGINS],
    ids=lambda p: p.name,
)
def test_the_commands_of_a_page_run_in_order(cli, page, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    cli("init")
    shutil.copytree(ROOT / "samples", "samples")
    for words in commands(page, "sh"):
        assert "://" not in " ".join(words), "A command with an address goes in a console block."
        result = cli(*words)
        assert result.code == 0, f"{words}: {result.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_other_commands_use_flags_that_exist(page):
    sections = dict(
        re.findall(r"## agentlab (\w+)\n(.*?)(?=\n## |\Z)", command_reference(), re.DOTALL)
    )
    for name, *words in commands(page, "console"):
        own = takewhile(lambda word: word != "--", words)
        assert all(word in sections[name] for word in own if word.startswith("--")), words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_command_reference_is_current():
    assert REFERENCE.read_text("utf-8") == command_reference(), "Run python -m tests.docs.pages"


def test_ci_runs_the_test_command_of_the_readme():
    assert (ROOT / ".ci/run").read_text().splitlines()[-1] in (ROOT / "README.md").read_text(
        "utf-8"
    )


def test_the_python_example_runs(cli, capsys):
    cli("init")
    exec(blocks(ROOT / "docs/python.md", "python")[0], {})
    printed = capsys.readouterr().out.splitlines()
    assert printed[0].startswith("complete ")
    assert (printed[2], round(float(printed[3]), 2)) == ("verified", 24.34)


def test_the_tutorial_s_plugin_installs_passes_its_contract_and_is_benched():
    Path("staged").mkdir()
    for name, content in re.findall(
        r"`(staged/\S+)`\n\n```\w+\n(.*?)```", PLUGINS.read_text(), re.DOTALL
    ):
        Path(name).write_text(content)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(Path("site").resolve())}
        done = subprocess.run(
            [sys.executable, "-m", *arguments], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    python("pip", "install", "--no-index", "--no-build-isolation", "--target", "site", "./staged")
    assert "passed" in python("pytest", "staged")
    bench = json.loads(python("agentlab", *commands(PLUGINS, "sh")[0], "--json"))
    assert [len(config["runs"]) for config in bench["configs"]] == [2, 2]
    assert any("staged" in config["name"] for config in bench["configs"])
