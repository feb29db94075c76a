import subprocess
import uuid

import pytest

from agentlab.analyst.executor import prepare
from agentlab.errors import UserError
from tests.executors.services import BASE_IMAGE, load


def docker(*arguments):
    return subprocess.run(["docker", *arguments], capture_output=True).returncode == 0


@pytest.fixture
def fake_docker(monkeypatch, tmp_path):
    """Makes `docker` a program that answers `info` with this, and fails at all else."""

    def install(info):
        answer = f"[ $1 = info ] && echo '{info}' && exit"
        (tmp_path / "docker").write_text(f"#!/bin/sh\n{answer}\necho 'no such base' >&2; exit 1")
        (tmp_path / "docker").chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    return install


async def test_the_image_is_built_on_first_use_and_not_by_loading(engine):
    base = f"localhost/agentlab-base:{uuid.uuid4().hex}"
    assert docker("tag", BASE_IMAGE, base)
    sandbox = load("container", base_image=base)
    assert not docker("image", "inspect", sandbox.image)
    assert (await sandbox.run("print(6 * 7)", {})).output == "42\n"
    # With its base gone, a second build would fail.
    assert docker("rmi", base)
    await prepare(load("container", base_image=base))
    assert docker("rmi", sandbox.image)


def test_an_engine_that_is_not_running_is_reported(engine, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/d")
    with pytest.raises(UserError, match=r"does not answer\. Cannot connect") as refusal:
        load("container")
    assert "Start Docker" in refusal.value.hint


def test_without_docker_it_says_so(fake_docker):
    with pytest.raises(UserError, match="needs the docker program"):
        load("container")


def test_an_engine_that_would_ignore_a_limit_is_refused(fake_docker):
    fake_docker("28.0 true false")
    with pytest.raises(UserError, match="cannot limit memory and processes"):
        load("container")


async def test_a_failed_build_gives_its_reason_and_the_remedy(fake_docker):
    fake_docker("28.0 true true")
    with pytest.raises(UserError, match="could not be built: no such base") as refusal:
        await prepare(load("container"))
    assert "base_image" in refusal.value.hint
