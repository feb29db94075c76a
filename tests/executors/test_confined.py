"""What `local` and `container` promise beyond the contract."""

import asyncio
import subprocess
import sys
import uuid

import pytest

from agentlab.errors import UserError
from agentlab.testing.executors import MB, SandboxContract, eventually, sleeper
from tests.executors.services import BASE_IMAGE, load


@pytest.fixture(params=["local", "container"])
def name(request):
    request.getfixturevalue("bubblewrap" if request.param == "local" else "engine")
    return request.param


def test_killing_agentlab_ends_the_code_and_leaves_no_container(name):
    word = uuid.uuid4().hex
    options = {"timeout_s": 600} | ({"base_image": BASE_IMAGE} if name == "container" else {})
    program = (
        "import asyncio; from agentlab.config import Settings\n"
        "from agentlab.registry import Registry\n"
        f"sandbox = Registry().executor({name!r}, Settings(plugins={ {name: options} }))\n"
        f"asyncio.run(sandbox.run({sleeper(word) + '.wait()'!r}, {{}}))"
    )
    is_running = SandboxContract().is_running
    with subprocess.Popen([sys.executable], stdin=subprocess.PIPE, text=True) as agentlab:
        agentlab.stdin.write(program)
        agentlab.stdin.close()
        assert eventually(lambda: is_running(word))
        ours = containers() if name == "container" else set()
        agentlab.kill()
    assert eventually(lambda: not is_running(word))
    if name == "container":
        assert ours
        assert eventually(lambda: not ours & containers())


def containers():
    listing = ["docker", "ps", "--all", "--quiet", "--filter=label=agentlab.sandbox"]
    return set(subprocess.check_output(listing).split())


async def test_the_code_can_neither_stop_its_supervisor_nor_speak_for_it(name):
    outcome = await load(name, timeout_s=1).run(
        "import os, signal\n"
        "os.kill(1, signal.SIGSTOP); os.kill(1, signal.SIGKILL)\n"
        "print([os.access(f'/proc/1/{entry}', os.W_OK) for entry in ('fd/1', 'mem')])\n"
        "print('agentlab-report:{\"status\": 0}')\n"
        "while True: pass",
        {},
    )
    assert not outcome.ok
    assert outcome.output.splitlines() == [
        "[False, False]",
        'agentlab-report:{"status": 0}',
        "Stopped at the time limit of 1 s.",
    ]


async def test_memory_that_no_process_maps_is_limited_too(name):
    code = (
        f"import os; file = os.memfd_create('')\nfor _ in range(600): os.write(file, b'x' * {MB})"
    )
    outcome = await load(name, memory_mb=256, disk_mb=8).run(code, {})
    assert not outcome.ok


async def test_the_code_cannot_make_a_namespace_to_mount_a_larger_disk(name):
    code = (
        "import ctypes; CLONE_NEWUSER = 0x10000000; print(ctypes.CDLL(None).unshare(CLONE_NEWUSER))"
    )
    assert (await load(name).run(code, {})).output == "-1\n"


async def test_threads_count_as_processes(name):
    code = (
        "import threading, time\n"
        "for _ in range(40): threading.Thread(target=time.sleep, args=[20], daemon=True).start()"
    )
    outcome = await load(name, processes=16).run(code, {})
    assert outcome.output.endswith("The limit is 16 processes and threads.")


async def test_inputs_do_not_use_up_the_disk_limit(name):
    code = f"import os; print(os.path.getsize('big')); open('out', 'wb').write(b'x' * {MB})"
    outcome = await load(name, disk_mb=2).run(code, {"big": b"x" * (30 * MB)})
    assert (outcome.output, list(outcome.files)) == (f"{30 * MB}\n", ["out"])


async def test_ordinary_parallel_code_works(name):
    code = (
        "import asyncio, multiprocessing\n"
        "if __name__ == '__main__':\n"
        "    with multiprocessing.Pool(2) as pool: print(pool.map(abs, [-1, -2]))\n"
        "    asyncio.run(asyncio.sleep(0))"
    )
    outcome = await load(name).run(code, {})
    assert (outcome.ok, outcome.output) == (True, "[1, 2]\n")


@pytest.mark.parametrize("delay_s", [0, 0.01, 0.1])
async def test_a_run_cancelled_while_it_starts_leaves_nothing(name, delay_s):
    word = uuid.uuid4().hex
    sandbox = load(name, timeout_s=600)
    await sandbox.run("", {})
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(delay_s):
            await sandbox.run(f"{sleeper(word)}.wait()", {"big": b"x" * MB})
    assert not SandboxContract().is_running(word)
    assert name == "local" or eventually(lambda: not containers())


@pytest.mark.parametrize(
    "options", [{"memory_mb": 0}, {"timeout_s": "soon"}, {"timeout_s": "inf"}, {"network": True}]
)
def test_a_bad_option_is_named(name, options):
    with pytest.raises(UserError, match=f"plugins.{name}.{next(iter(options))}"):
        load(name, **options)
