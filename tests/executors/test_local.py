import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from agentlab.errors import UserError
from agentlab_plugins.executors import local, seccomp
from tests.executors.services import load

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.usefixtures("bubblewrap")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="it concerns root")


def test_without_bubblewrap_it_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UserError, match="needs the bwrap program") as refusal:
        load("local")
    assert "bubblewrap package" in refusal.value.hint


def test_a_bubblewrap_that_cannot_start_is_quoted(monkeypatch, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: no user namespace' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with pytest.raises(UserError, match="bwrap: no user namespace"):
        load("local")


def test_it_refuses_to_run_if_files_show_through(monkeypatch, tmp_path):
    tmp_path.chmod(0o755)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(local, "SYSTEM_PATHS", (*local.SYSTEM_PATHS, str(tmp_path)))
    with pytest.raises(UserError, match="can see this machine's files"):
        load("local")


def test_it_refuses_to_run_if_the_network_is_open(monkeypatch):
    command = local.Bubblewrap._command

    def with_network(*arguments):
        words = command(*arguments)
        words.insert(words.index("--unshare-all") + 1, "--share-net")
        return words

    monkeypatch.setattr(local.Bubblewrap, "_command", with_network)
    monkeypatch.setattr(seccomp, "DENIED", {})
    with pytest.raises(UserError, match="can use the network"):
        load("local")


@as_root
def test_it_refuses_to_run_if_the_process_limit_does_not_hold(monkeypatch):
    monkeypatch.setattr(local.Bubblewrap, "_as_nobody", lambda *_: [])
    with pytest.raises(UserError, match="limit on processes does not hold"):
        load("local")


async def test_neither_the_project_nor_the_environment_folder_is_visible():
    private = [str(ROOT / "pyproject.toml"), f"{sys.prefix}/pyvenv.cfg", "/etc/passwd"]
    outcome = await load("local").run(f"import os; print(any(map(os.path.exists, {private})))", {})
    assert outcome.output == "False\n"


@as_root
def test_the_limits_also_hold_for_an_ordinary_user():
    project = [str(ROOT / name) for name in ("agentlab", "plugins", "tests", "pyproject.toml")]
    visible = local._read_only([*local.SYSTEM_PATHS, sys.base_prefix, sys.prefix, *project])
    as_nobody = load("local")._as_nobody(["--chmod", "1777", "/tmp", *visible])
    suite = f"{ROOT}/tests/contracts/test_executors.py::TestLocal"
    command = [*as_nobody, sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", suite]
    command += ["-k", "limited or allocation or endless or cancelling or outside or listener"]
    environment = {"PATH": os.defpath, "HOME": "/tmp", "USER": "nobody", "CI": "true"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
