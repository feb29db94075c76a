import pytest

from agentlab.testing.executors import IsolatedSandboxContract, SandboxContract
from tests.executors.services import BASE_IMAGE, bubblewrap, engine  # noqa: F401


@pytest.mark.usefixtures("bubblewrap")
class TestLocal(IsolatedSandboxContract):
    name = "local"


@pytest.mark.usefixtures("engine")
class TestContainer(IsolatedSandboxContract):
    name = "container"

    def load(self, **options):
        return super().load(base_image=BASE_IMAGE, **options)


class TestUnsafeLocal(SandboxContract):
    name = "unsafe-local"
