"""Throwaway database servers on loopback. Each is a context manager that gives its URL.

apt-get install postgresql mariadb-server-core mariadb-client
micromamba create -p ./trino -c conda-forge trino-server && export TRINO_PREFIX=./trino
"""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy

PASSWORD = "c0rrect-h0rse"
TRINO_PREFIX = Path(os.environ.get("TRINO_PREFIX", "trino")).absolute()
# PostgreSQL and MariaDB refuse to run as root.
USER = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None


def admin(url):
    """A connection that may write, with the drivers that agentlab itself picks."""
    url = url.replace("postgresql:", "postgresql+psycopg:").replace("mysql:", "mysql+pymysql:")
    options = {} if url.startswith("trino") else {"isolation_level": "AUTOCOMMIT"}
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, **options)
    return engine.connect().execution_options(no_parameters=True)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def server_folder():
    with tempfile.TemporaryDirectory() as folder:
        if USER:
            shutil.chown(folder, USER)
        yield Path(folder)


@contextmanager
def serving(command, url, folder, probe="SELECT 1", stop=signal.SIGTERM, **arguments):
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, **arguments)
    try:
        deadline = time.monotonic() + 240
        while not answers(url, probe):
            assert server.poll() is None, (folder / "log").read_text()[-2000:]
            assert time.monotonic() < deadline, "The server did not start."
            time.sleep(0.1)
        yield url
    finally:
        server.send_signal(stop)
        server.wait(60)


def answers(url, probe):
    try:
        with admin(url) as connection:
            return bool(connection.exec_driver_sql(probe).all())
    except Exception:
        return False


@contextmanager
def postgres(missing_service):
    binaries = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    if binaries is None:
        missing_service("PostgreSQL is not installed.")
    with server_folder() as folder:
        port = free_port()
        (folder / "password").write_text(PASSWORD)
        setup = ["-D", "data", "-U", "sales", "-A", "password", "--pwfile=password", "-N", "-EUTF8"]
        run = {"cwd": folder, "user": USER, "check": True, "capture_output": True}
        subprocess.run([binaries / "initdb", *setup], **run)
        command = [binaries / "postgres", "-Ddata", "-h127.0.0.1", f"-p{port}", f"-k{folder}", "-F"]
        url = f"postgresql://sales:{PASSWORD}@127.0.0.1:{port}/postgres"
        with serving(command, url, folder, stop=signal.SIGQUIT, user=USER):
            yield url


@contextmanager
def mariadb(missing_service):
    program = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        missing_service("MariaDB is not installed.")
    with server_folder() as folder:
        port = free_port()
        common = ["--no-defaults", f"--datadir={folder}/data"]
        run = {"cwd": folder, "user": USER, "check": True, "capture_output": True}
        subprocess.run(["mariadb-install-db", *common, "--skip-test-db"], **run)
        (folder / "init.sql").write_text(
            "CREATE DATABASE shop CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON *.* TO sales@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
        )
        address = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        command = [program, *common, *address, f"--init-file={folder}/init.sql"]
        url = f"mysql://sales:{PASSWORD}@127.0.0.1:{port}/shop"
        with serving(command, url, folder, user=USER):
            yield url


@contextmanager
def trino(missing_service):
    prefix = TRINO_PREFIX
    if not (prefix / "bin/trino-server").exists():
        missing_service("TRINO_PREFIX does not name a conda environment with trino-server.")
    with server_folder() as folder:
        port = free_port()
        (folder / "etc/catalog").mkdir(parents=True)
        (folder / "plugins").mkdir()
        for name in ("memory", "tpch"):
            (folder / "plugins" / name).symlink_to(prefix / "opt/trino-server/plugin" / name)
            (folder / f"etc/catalog/{name}.properties").write_text(f"connector.name={name}\n")
        settings = {
            "node.properties": "node.environment=test node.internal-address=127.0.0.1"
            " node.bind-ip=127.0.0.1",
            "jvm.config": "-server -Xmx2G -Djdk.attach.allowAttachSelf=true",
            "config.properties": f"coordinator=true http-server.http.port={port}"
            f" discovery.uri=http://127.0.0.1:{port} plugin.dir={folder}/plugins",
        }
        for name, lines in settings.items():
            (folder / "etc" / name).write_text(lines.replace(" ", "\n") + "\n")
        places = ["--etc-dir", folder / "etc", "--data-dir", folder / "data"]
        command = [prefix / "opt/trino-server/bin/launcher", "run", *places]
        environment = os.environ | {"PATH": f"{prefix}/lib/jvm/bin:{os.environ['PATH']}"}
        url = f"trino://sales@127.0.0.1:{port}/memory/default"
        with serving(command, url, folder, "SELECT * FROM tpch.tiny.region", env=environment):
            yield url
