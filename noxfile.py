"""`nox` runs every check in the current environment, which needs the `dev` extra."""

import json
import os
import sys
import tempfile
import venv
from pathlib import Path

import nox

nox.options.default_venv_backend = "none"
nox.options.sessions = ["lint", "types", "tests", "wheel"]

ROOT = Path(__file__).parent
BIN = Path(sys.executable).parent
SECRETS = ("GEMINI_", "GOOGLE_", "OPENAI_", "ANTHROPIC_", "AGENTLAB_", "PRIX_JSON")
BENCHMARKS = (
    "commands",
    "overhead",
    "large_export",
    "findings",
    "dossier",
    "corpus",
    "faults",
    "whatif",
    "cost",
    "statistics",
    "choosing",
    "recorder",
)


@nox.session
def lint(session: nox.Session) -> None:
    """Ruff on all the code, and the import rules."""
    session.run(BIN / "ruff", "check")
    session.run(BIN / "ruff", "format", "--check")
    session.run(BIN / "lint-imports", "--no-cache")


@nox.session
def types(session: nox.Session) -> None:
    """mypy --strict on the source."""
    session.run(BIN / "mypy", "--strict")


@nox.session
def platforms(session: nox.Session) -> None:
    """The same, as macOS and Windows would see the source."""
    # The sandboxes may assume Linux.
    sandboxes = r"executors/(local|supervised|supervisor)\.py$"
    for platform in ("darwin", "win32"):
        session.run(
            BIN / "mypy",
            "--strict",
            f"--platform={platform}",
            f"--cache-dir=.mypy_cache/{platform}",
            f"--exclude={sandboxes}",
            "--follow-imports=silent",
        )


@nox.session
def tests(session: nox.Session) -> None:
    """pytest. Arguments after `--` go to it."""
    session.run(BIN / "pytest", *(session.posargs or ["-q", "-n", "auto", "--dist", "loadfile"]))


@nox.session
def wheel(session: nox.Session) -> None:
    """Build the wheel from the sdist, install it alone, and use it from an empty folder."""
    no_key = {name: None for name in os.environ if name.startswith(SECRETS)}
    with tempfile.TemporaryDirectory() as scratch, session.chdir(scratch):
        session.run(sys.executable, "-m", "build", "--outdir", "dist", ROOT, silent=True)
        venv.create("env", with_pip=True)
        scripts = Path(scratch, "env", BIN.name)
        session.run(
            scripts / "pip", "install", "--no-compile", *Path("dist").glob("*.whl"), silent=True
        )

        def agentlab(command: str) -> dict:
            words = [*command.split(), "--json"]
            return json.loads(
                session.run(scripts / "agentlab", *words, env=no_key, silent=True, stderr=None)
            )

        agentlab("init")
        assert len(agentlab("bench --impl main,adk --parallel 4 --passes 1")["configs"]) == 2
        assert agentlab("analyse ventes.csv")["total"] == 414_644
        assert round(agentlab("cost --dossiers 400 --date 2027-01-01")["total_usd"], 2) == 24.34


@nox.session
def benchmarks(session: nox.Session) -> None:
    """The measurements that need no outside material. Name some after `--` to run only those."""
    for name in session.posargs or BENCHMARKS:
        session.run(sys.executable, "-m", f"tests.benchmarks.{name}")


@nox.session
def databases(session: nox.Session) -> None:
    """The database tests on MariaDB and Trino too. tests/data/databases/servers.py says how."""
    session.run(sys.executable, "-m", "pip", "install", "pymysql", "trino[sqlalchemy]", silent=True)
    engines = {"TEST_DATABASES": ",".join(session.posargs or ["postgres", "mariadb", "trino"])}
    session.run(BIN / "pytest", "-q", "tests/data/databases", env=engines | {"CI": "1"})


@nox.session
def local_model(session: nox.Session) -> None:
    """Dossiers and an analysis on a small real model, downloaded and built on first use."""
    session.run(sys.executable, "-m", "tests.live.local")


@nox.session
def live(session: nox.Session) -> None:
    """The same checks on real Gemini, with your key, for at most $0.25."""
    session.run(sys.executable, "-m", "tests.live.gemini")
