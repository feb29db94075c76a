"""A read-only connection through SQLAlchemy, whose SQL is written by SQLGlot."""

import re
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from threading import Event, Lock, Thread
from typing import Any
from urllib.parse import unquote

import sqlalchemy
from sqlalchemy.exc import ArgumentError, NoSuchModuleError, SQLAlchemyError
from sqlglot import exp

from agentlab.data.databases.dialects import DIALECTS, Views
from agentlab.data.dataset import Row
from agentlab.data.interruption import on_interruption
from agentlab.errors import UserError

_CONNECT_TIMEOUT_S = 10
_CANCEL_TIMEOUT_S = 2
_DEFAULT_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
}
_PACKAGES = {"postgres": "'psycopg[binary]'", "mysql": "pymysql", "trino": "'trino[sqlalchemy]'"}
_SESSIONS = {
    # One snapshot for the whole run, so that the report's figures agree with each other.
    "postgres": (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        "SET TIME ZONE 'UTC'",
    ),
    "mysql": ("SET time_zone = '+00:00'", "START TRANSACTION READ ONLY"),
}


class Server(Views):
    def __init__(self, connection: sqlalchemy.Connection, dialect: str, name: str) -> None:
        super().__init__(dialect)
        self.connection = connection
        self.name = name
        """The URL without its password."""
        self._driver: Any = connection.connection.dbapi_connection
        self._lock = Lock()
        self._running: Any = None
        self._interrupted = Event()
        on_interruption(self._interrupted.set)
        self._begin()
        self._session = self._run("SELECT CONNECTION_ID()") if dialect == "mysql" else []

    def fetch(self, query: exp.Query) -> list[Row]:
        sql = self.sql(query)
        with self._lock:
            try:
                return self._run(sql)
            except InterruptedError:
                raise
            except Exception as error:
                # Drivers share no class of errors, and some raise their transport's own.
                with suppress(Exception):
                    self._driver.rollback()
                    self._begin()
                raise UserError(
                    f"{self.name} refused a query: {_first_line(error)}",
                    hint="Check the table, or read a view that casts the column at fault.",
                ) from None

    def _begin(self) -> None:
        for statement in _SESSIONS.get(self.dialect, ()):
            self._run(statement)

    def _run(self, sql: str) -> list[Row]:
        """In a thread, since a driver written in C would not hear Ctrl-C."""
        if self._interrupted.is_set():
            raise InterruptedError
        rows: Future[list[Row]] = Future()
        cursor = self._running = self._driver.cursor()

        def run() -> None:
            try:
                cursor.execute(sql)
                rows.set_result(list(map(tuple, cursor.fetchall() if cursor.description else ())))
            except Exception as error:
                rows.set_exception(error)

        worker = Thread(target=run, daemon=True)
        worker.start()
        while worker.is_alive():
            worker.join(0.05)
            if self._interrupted.is_set():
                raise InterruptedError
        self._running = None
        return rows.result()

    def cancel(self) -> bool:
        """Stops on the server the query that is still running, and says if there was one."""
        if self._running is None:
            return False
        canceller = Thread(target=self._send_cancel, daemon=True)
        canceller.start()
        canceller.join(_CANCEL_TIMEOUT_S)
        return True

    def _send_cancel(self) -> None:
        with suppress(Exception):
            if self.dialect == "mysql":
                with self.connection.engine.connect() as other:
                    other.exec_driver_sql(f"KILL QUERY {int(self._session[0][0])}")
            elif hasattr(self._running, "cancel"):
                self._running.cancel()
            else:
                self._driver.cancel()


@contextmanager
def connect(url: str, name: str) -> Iterator[Server]:
    address = _address(url, name)
    dialect = DIALECTS.get(address.get_backend_name())
    if dialect is None:
        raise UserError(
            f"{name} is no kind of database that agentlab can query.",
            hint=f"Pass a file, or a URL for one of {', '.join(sorted(DIALECTS))} or sqlite.",
        )
    try:
        connection = _engine(address, dialect, name).connect()
        server = Server(connection, dialect, name)
    except SQLAlchemyError as error:
        variable = ", or in PGPASSWORD" if dialect == "postgres" else ""
        raise UserError(
            f"{name}: {_first_line(error)}",
            hint=f"Check the URL and the server. The password goes in the URL{variable}.",
        ) from None
    try:
        yield server
    except SQLAlchemyError as error:
        raise UserError(
            f"{name}: {_first_line(error)}", hint="Check the URL and --table."
        ) from None
    finally:
        was_busy = server.cancel()
        # A polite close would wait for the driver, which a cancelled query may still hold.
        closer = Thread(target=connection.invalidate if was_busy else connection.close, daemon=True)
        closer.start()
        closer.join(_CANCEL_TIMEOUT_S)


def _address(url: str, name: str) -> sqlalchemy.URL:
    """The password is taken out first, so that no driver can quote a piece of it as a host."""
    parts = re.fullmatch(r"(?s)([^:]+://[^:/]*):(.*)(@[^@]*)", url)
    try:
        address = sqlalchemy.make_url(parts[1] + parts[3] if parts else url)
    except (ArgumentError, ValueError):
        raise UserError(
            f"{name} is not a valid database URL.",
            hint="Write it as postgresql://USER@HOST:PORT/DATABASE.",
        ) from None
    if parts:
        address = address.set(password=unquote(parts[2]))
    return address.set(drivername=_DEFAULT_DRIVERS.get(address.drivername, address.drivername))


def _engine(address: sqlalchemy.URL, dialect: str, name: str) -> sqlalchemy.Engine:
    arguments = {}
    if dialect in ("postgres", "mysql") and "connect_timeout" not in address.query:
        arguments["connect_timeout"] = _CONNECT_TIMEOUT_S
    try:
        return sqlalchemy.create_engine(
            address, poolclass=sqlalchemy.NullPool, connect_args=arguments
        )
    except (NoSuchModuleError, ImportError):
        package = _PACKAGES.get(dialect)
        raise UserError(
            f"No database driver is installed for {name}.",
            hint=f"Install it: pip install {package}."
            if package
            else "Install the SQLAlchemy dialect of that database.",
        ) from None


def _first_line(error: Exception) -> str:
    cause = getattr(error, "orig", None) or error
    return (str(getattr(cause, "message", cause)).splitlines() or [type(cause).__name__])[0][:300]
