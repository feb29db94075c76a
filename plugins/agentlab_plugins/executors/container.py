"""The `container` executor: a new Docker container for each run."""

import hashlib
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from pydantic import Field

from agentlab.analyst.executor import Outcome
from agentlab.errors import UserError
from agentlab_plugins.executors.supervised import (
    FROM_STDIN,
    GRACE_S,
    MB,
    Limits,
    confined_job,
    last_line,
    run_confined,
    started,
)

DOCKERFILE = Path(__file__).with_name("Dockerfile")
LABEL = "agentlab.sandbox"
SUPERVISOR_BYTES = 64 * MB
OTHERWISE = "or pass --executor local"


class ContainerOptions(Limits):
    base_image: str | None = Field(None, pattern=r"^\w\S*$")


class Container:
    """Constructing it only asks the engine what it can enforce; `prepare` builds the image."""

    def __init__(self, options: ContainerOptions) -> None:
        self._options = options
        self._recipe = DOCKERFILE.read_bytes()
        digest = hashlib.sha256(self._recipe + str(options.base_image).encode()).hexdigest()
        self.image = f"agentlab-sandbox:{digest[:12]}"
        self._built = False
        _check_engine()

    async def prepare(self) -> None:
        if self._built:
            return
        missing, _ = await _docker("image", "inspect", self.image)
        if missing:
            base = self._options.base_image
            arguments = ["--build-arg", f"BASE_IMAGE={base}"] if base else []
            failed, log = await _docker(
                "build", "--force-rm", "--tag", self.image, *arguments, "-", given=self._recipe
            )
            if failed:
                raise UserError(
                    f"The sandbox image could not be built: {last_line(log)}",
                    hint="Check the engine's network, or set base_image under [plugins.container] "
                    "to a local image that has Python, pandas and matplotlib.",
                )
        self._built = True

    async def run(self, code: str, inputs: Mapping[str, bytes]) -> Outcome:
        job = confined_job(code, inputs, self._options)
        await self.prepare()
        return await run_confined(self._command(inputs), job, self._options)

    def _command(self, inputs: Mapping[str, bytes]) -> list[str]:
        disk = self._options.disk_bytes(inputs)
        # The engine also charges the container for its files, and for the supervisor's copy.
        memory = self._options.memory_mb * MB + disk + sum(map(len, inputs.values()))
        memory += SUPERVISOR_BYTES
        return [
            *("docker", "run", "--rm", "--interactive", "--pull=never", f"--label={LABEL}"),
            *("--network=none", "--read-only", "--user=65534:65534", "--cap-drop=ALL"),
            *("--security-opt=no-new-privileges", "--log-driver=none", "--init=false"),
            *(f"--memory={memory}", f"--memory-swap={memory}", f"--shm-size={MB}"),
            *(f"--pids-limit={self._options.processes}", f"--tmpfs=/tmp:size={disk},mode=1777"),
            *("--entrypoint=python3", self.image, "-I", "-X", "utf8", "-c", FROM_STDIN),
        ]


def _check_engine() -> None:
    if not shutil.which("docker"):
        raise UserError(
            "The container executor needs the docker program.", hint=f"Install Docker, {OTHERWISE}."
        )
    query = ["docker", "info", "--format", "{{.ServerVersion}} {{.MemoryLimit}} {{.PidsLimit}}"]
    try:
        info = subprocess.run(query, capture_output=True, text=True, timeout=GRACE_S)
        answer, complaint = info.stdout.split(), last_line(info.stderr)
    except subprocess.TimeoutExpired:
        answer, complaint = [], f"Nothing came within {GRACE_S} s."
    # With no engine, some clients succeed and leave the version empty.
    if len(answer) < 3:
        raise UserError(
            f"The Docker engine does not answer. {complaint}",
            hint=f"Start Docker and check that `docker info` works for this user, {OTHERWISE}.",
        )
    # `docker run` only warns about a limit that it cannot apply.
    if "false" in answer:
        raise UserError(
            "This Docker engine cannot limit memory and processes.",
            hint=f"Give it the memory and pids cgroup controllers, {OTHERWISE}.",
        )


async def _docker(*arguments: str, given: bytes = b"") -> tuple[int | None, str]:
    async with started(["docker", *arguments], grace_s=1) as process:
        said, _ = await process.communicate(given)
    return process.returncode, said.decode(errors="replace")
