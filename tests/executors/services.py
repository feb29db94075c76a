"""The machine's bubblewrap and Docker, or the reason to skip."""

import os
import shutil

import pytest

from agentlab.config import Settings
from agentlab.registry import Registry

BASE_IMAGE = os.environ.get("SANDBOX_BASE_IMAGE")


@pytest.fixture
def bubblewrap(missing_service):
    if not shutil.which("bwrap"):
        missing_service("bubblewrap is not installed")


@pytest.fixture
def engine(missing_service):
    if not BASE_IMAGE:
        missing_service("no test engine: source .ci/docker.sh, or set SANDBOX_BASE_IMAGE")


def load(name, **options):
    if name == "container":
        options.setdefault("base_image", BASE_IMAGE)
    return Registry().executor(name, Settings(plugins={name: options}))
