import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

PASSWORD = "c0rrect-h0rse"


@pytest.fixture(scope="session")
def postgres(missing_service):
    """The URL of a throwaway server, which asks for a password."""
    binaries = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    if binaries is None:
        missing_service("PostgreSQL is not installed.")
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [binaries / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, capture_output=True)

        run("initdb", "-U", "sales", "-A", "password", "--pwfile=password", "-N", "-E", "UTF8")
        settings = f"-h 127.0.0.1 -p {port} -k {folder} -F"
        run("pg_ctl", "start", "-w", "-l", "log", "-o", settings)
        try:
            yield f"postgresql://sales:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")
