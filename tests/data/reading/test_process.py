"""What reading does to the terminal and to the temporary folder."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from agentlab.cli import asking

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Needs POSIX signals and limits.")

TWO_AMOUNTS = "shop,web sales,store sales\nA,1,20\nB,2,40\n"


def revenue(result):
    return json.loads(result.stdout[result.stdout.index("{") :])["rows"][0]["value"]


def test_without_a_terminal_a_question_is_an_error_that_lists_each_total(cli):
    Path("a.csv").write_text(TWO_AMOUNTS)
    result = cli("query", "a.csv", "--get", "revenue")
    assert result.code == 2
    assert "3.00  --measure 'web sales'" in result.stderr
    assert "60.00  --measure 'store sales'" in result.stderr


def test_an_answer_is_kept_for_the_next_export_without_that_run_s_filters(cli, monkeypatch):
    monkeypatch.setattr(asking, "is_interactive", lambda: True)
    Path("a.csv").write_text(TWO_AMOUNTS)
    flags = ("--get", "revenue", "--json")
    assert cli("query", "a.csv", *flags, input="0\n").code == 2
    assert revenue(cli("query", "a.csv", "--where", "shop=A", *flags, input="7\n2\n")) == 20
    Path("b.csv").write_text(TWO_AMOUNTS + "C,4,80\n")
    assert revenue(cli("query", "b.csv", *flags)) == 140


def run(code, scratch):
    """In a process of its own, on a file that needs a copy in the temporary folder."""
    Path("a.csv").write_text("région;ca\n" + "Isère;1\n" * 20_000, encoding="cp1252")
    scratch.mkdir()
    preamble = "import os, resource, signal\nfrom agentlab.data.opening import open_dataset\n"
    return subprocess.run(
        [sys.executable, "-B", "-c", preamble + code],
        env=os.environ | {"TMPDIR": str(scratch)},
        capture_output=True,
        text=True,
    )


def test_no_row_stays_behind_when_the_process_is_told_to_end(tmp_path):
    ended = run(
        "with open_dataset(['a.csv']):\n"
        "    print(len(next(os.walk(next(os.scandir(os.environ['TMPDIR']))))[2]), flush=True)\n"
        "    os.kill(os.getpid(), signal.SIGTERM)\n",
        tmp_path / "scratch",
    )
    assert (ended.returncode, int(ended.stdout) > 0) == (-signal.SIGTERM, True)
    assert not list((tmp_path / "scratch").iterdir())


def test_a_full_temporary_folder_is_named(tmp_path):
    ended = run(
        "resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))\n"
        "with open_dataset(['a.csv']): pass\n",
        tmp_path / "scratch",
    )
    assert f"The temporary folder {tmp_path / 'scratch'} is full" in ended.stderr
