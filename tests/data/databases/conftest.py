import os
from contextlib import ExitStack
from functools import cache

import pytest

from agentlab.data.databases import tables
from tests.data.databases import servers
from tests.data.databases.shop import Database

ENGINES = os.environ.get("TEST_DATABASES", "postgres").split(",")
"""`nox -s databases` adds mariadb and trino."""


@pytest.fixture(scope="session")
def started(missing_service):
    with ExitStack() as running:

        @cache
        def start(engine):
            return Database(running.enter_context(getattr(servers, engine)(missing_service)))

        yield start


@pytest.fixture(params=ENGINES)
def database(request, started):
    return started(request.param)


@pytest.fixture
def postgres(started):
    return started("postgres")


@pytest.fixture(params=["copied", "in place"])
def either_way(request, monkeypatch):
    """A table that is larger than the sample stays in the database."""
    if request.param == "in place":
        monkeypatch.setattr(tables, "SAMPLE_ROWS", 3)


@pytest.fixture
def in_place(monkeypatch):
    monkeypatch.setattr(tables, "SAMPLE_ROWS", 100)
