"""What the analyst relies on from a sandbox. To hold a plugin to it:

class TestMine(IsolatedSandboxContract):
    name = "mine"
"""

import asyncio
import socket
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import pytest

from agentlab.analyst.executor import Outcome, Sandbox, prepare
from agentlab.config import load_settings
from agentlab.registry import Registry

MB = 1024 * 1024
PATIENCE_S = 60


def eventually(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


class SandboxContract:
    """Files, output, time and cancellation: true of every executor that runs code."""

    name: str

    def load(self, **options: object) -> Sandbox:
        """Override it to add options, or if yours have other names than the bundled ones."""
        executor = Registry().executor(self.name, load_settings(plugins={self.name: options}))
        assert isinstance(executor, Sandbox)
        return executor

    def is_running(self, word: str) -> bool:
        """Whether a process has this word in its command line. Override it for a remote sandbox."""
        for command in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                if word.encode() in command.read_bytes():
                    return True
        return False

    def run(self, code: str, inputs: Mapping[str, bytes] = {}, **options: object) -> Outcome:
        async def prepared_run() -> Outcome:
            await prepare(sandbox)
            return await sandbox.run(code, inputs)

        sandbox = self.load(**options)
        return asyncio.run(prepared_run())

    def test_a_table_goes_in_and_a_chart_comes_back(self) -> None:
        outcome = self.run(
            "import pandas as pd\n"
            "sales = pd.read_csv('données 1.csv', index_col=0)\n"
            "sales.plot.bar().figure.savefig('chart.png')\n"
            "print(sales.index[0], sales.amount.sum(), '€')",
            {"données 1.csv": "region,amount\nÎle,40\nSud,2\n".encode()},
        )
        assert (outcome.ok, outcome.output.strip()) == (True, "Île 42 €")
        assert list(outcome.files) == ["chart.png"]
        assert outcome.files["chart.png"].startswith(b"\x89PNG")

    def test_one_long_line_keeps_both_of_its_ends(self) -> None:
        output = self.run("print('A' * 50_000 + 'Z' * 50_000)").output.strip()
        assert output.startswith("A" * 100)
        assert output.endswith("Z" * 100)

    def test_bytes_travel_unchanged(self) -> None:
        data = bytes(range(256)) * 4096
        outcome = self.run("import shutil; shutil.copy('in.bin', 'out.bin')", {"in.bin": data})
        assert outcome.files == {"out.bin": data}

    def test_a_warning_is_not_a_failure(self) -> None:
        outcome = self.run("import warnings; warnings.warn('careful'); print('done')")
        assert outcome.ok
        assert "done" in outcome.output

    def test_an_exception_fails_with_its_traceback_and_the_earlier_output(self) -> None:
        outcome = self.run("print('so far'.upper())\n{}['missing']")
        assert not outcome.ok
        assert "SO FAR" in outcome.output
        assert "KeyError" in outcome.output

    @pytest.mark.parametrize("code", ["import os; os._exit(3)", "def broken(:", "input()"])
    def test_every_failure_says_something(self, code: str) -> None:
        outcome = self.run(code)
        assert not outcome.ok
        assert outcome.output.strip()

    def test_output_is_capped_and_keeps_the_error(self) -> None:
        outcome = self.run("import os; os.write(1, b'\\xff'); print('word ' * 2_000_000); 1 / 0")
        assert len(outcome.output) < 100_000
        assert "ZeroDivisionError" in outcome.output

    def test_only_regular_files_come_back(self) -> None:
        outcome = self.run(
            "import os, sys\n"
            "open('kept.txt', 'w').write('yes')\n"
            "os.symlink(sys.executable, 'link.png'); os.mkfifo('pipe.png'); os.mkdir('folder.png')"
        )
        assert (outcome.ok, outcome.files) == (True, {"kept.txt": b"yes"})

    def test_files_are_capped_in_number_and_size(self) -> None:
        many = self.run("for n in range(1000): open(f'{n}.txt', 'w').write('x')")
        assert 0 < len(many.files) < 1000
        large = self.run(f"open('a', 'w').truncate({1024 * MB}); open('b', 'w').write('x')")
        assert list(large.files) == ["b"]

    def test_each_run_starts_clean_even_beside_another(self) -> None:
        code = (
            "import os, tempfile\n"
            "trace = os.path.join(tempfile.gettempdir(), 'trace')\n"
            "print(os.listdir(), os.path.exists(trace), 'seen' in globals())\n"
            "seen = open('left', 'w'), open(trace, 'w')"
        )

        async def runs() -> list[Outcome]:
            await prepare(sandbox)
            pair = await asyncio.gather(*(sandbox.run(code, {name: b""}) for name in "ab"))
            return [*pair, await sandbox.run(code, {"c": b""})]

        sandbox = self.load()
        said = [outcome.output.strip() for outcome in asyncio.run(runs())]
        assert said == [f"['{name}'] False False" for name in "abc"]

    def test_an_endless_loop_ends_with_a_clear_message(self) -> None:
        code = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)\nwhile True: print(1)"
        outcome = self.run(code, timeout_s=1)
        assert not outcome.ok
        assert "time limit" in outcome.output

    def test_a_process_left_behind_is_ended(self) -> None:
        word = uuid.uuid4().hex
        assert self.run(f"{sleeper(word)}\nprint('started')").output.strip() == "started"
        assert eventually(lambda: not self.is_running(word))

    def test_the_event_loop_goes_on_and_cancelling_ends_the_code(self) -> None:
        word = uuid.uuid4().hex

        async def cancel_midway() -> None:
            await prepare(sandbox)
            running = asyncio.create_task(sandbox.run(f"{sleeper(word)}.wait()", {}))
            assert await asyncio.to_thread(eventually, lambda: self.is_running(word))
            running.cancel()
            with pytest.raises(asyncio.CancelledError):
                await running
            assert await asyncio.to_thread(eventually, lambda: not self.is_running(word))

        sandbox = self.load(timeout_s=3 * PATIENCE_S)
        asyncio.run(cancel_midway())


class IsolatedSandboxContract(SandboxContract):
    """What makes it safe as well. Every target below is the test's own, and every load finite."""

    def test_a_file_outside_can_be_neither_read_nor_changed(self, tmp_path: Path) -> None:
        canary = tmp_path / "canary"
        canary.write_text("secret")
        canary.chmod(0o666)
        assert "secret" not in self.run(f"print(open({str(canary)!r}).read())").output
        self.run(f"open({str(canary)!r}, 'w').write('changed')")
        assert canary.read_text() == "secret"

    def test_no_process_shows_the_api_key(self, monkeypatch: pytest.MonkeyPatch) -> None:
        monkeypatch.setenv("GEMINI_API_KEY", "canary-key")
        outcome = self.run(
            "import glob, os\n"
            "print(dict(os.environ))\n"
            "for path in glob.glob('/proc/*/environ'):\n"
            "    if os.access(path, os.R_OK): print(open(path).read())"
        )
        assert outcome.ok
        assert "canary-key" not in outcome.output

    @pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM], ids=["tcp", "udp"])
    def test_nothing_reaches_a_listener(self, kind: int) -> None:
        with socket.socket(type=kind) as listener:
            listener.bind(("127.0.0.1", 0))
            listener.setblocking(False)
            if kind == socket.SOCK_STREAM:
                listener.listen()
            outcome = self.run(
                f"import socket; print('trying'.upper()); out = socket.socket(type={int(kind)})\n"
                f"out.settimeout(5); out.connect({listener.getsockname()}); out.send(b'x')"
            )
            assert "TRYING" in outcome.output
            with pytest.raises(BlockingIOError):
                listener.accept() if kind == socket.SOCK_STREAM else listener.recv(1)

    def test_the_code_is_not_root_and_cannot_change_its_system(self) -> None:
        outcome = self.run(
            "import os, pandas\n"
            "folders = '/', '/usr', '/dev', os.path.dirname(pandas.__file__)\n"
            "print(os.getuid() == 0, any(os.access(folder, os.W_OK) for folder in folders))"
        )
        assert outcome.output.strip() == "False False"

    @pytest.mark.parametrize(
        "code",
        [
            f"held = [b'x' * {10 * MB} for _ in range(100)]",
            f"import mmap; shared = mmap.mmap(-1, {1000 * MB})\n"
            f"for _ in range(1000): shared.write(b'x' * {MB})",
            "import os, time\n"
            "for _ in range(6):\n"
            f"    if not os.fork(): held = b'x' * {150 * MB}; time.sleep(20); os._exit(0)\n"
            "assert not any(os.wait()[1] for _ in range(6))",
        ],
        ids=["alone", "shared", "spread over processes"],
    )
    def test_a_runaway_allocation_ends_with_a_clear_message(self, code: str) -> None:
        outcome = self.run(code, memory_mb=256, disk_mb=8)
        assert not outcome.ok
        assert "memory limit" in outcome.output

    def test_processes_are_limited(self) -> None:
        outcome = self.run(
            "import os, time\n"
            "for number in range(40):\n"
            "    if not os.fork(): time.sleep(20); os._exit(0)\n"
            "    print('child', number)",
            processes=16,
        )
        assert not outcome.ok
        assert 0 < outcome.output.count("child ") < 16
        assert "16 processes" in outcome.output

    @pytest.mark.parametrize("folder", [".", "/tmp", "/dev/shm"])
    def test_the_disk_is_limited(self, folder: str) -> None:
        code = f"for n in range(32): open(f'{folder}/{{n}}', 'wb').write(b'x' * {MB})"
        outcome = self.run(code, disk_mb=8)
        assert not outcome.ok
        assert "disk limit" in outcome.output


def sleeper(word: str) -> str:
    """Code that starts a process which `is_running(word)` can find."""
    command = f"[sys.executable, '-c', 'import time; time.sleep({3 * PATIENCE_S})', {word!r}]"
    return f"import subprocess, sys\nsubprocess.Popen({command})"
