"""The `agentlab` command, and the one place where an error becomes an exit code."""

import atexit
import errno
import gc
import io
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from agentlab.errors import AgentlabError, ExitCode

COMMANDS = (
    "analyse",
    "query",
    "ask",
    "verify",
    "record",
    "bench",
    "compare",
    "score",
    "cost",
    "show",
    "dossier",
    "review",
    "resume",
    "simulator",
    "init",
    "doctor",
)
_USE_A_MODEL = ("analyse", "ask", "bench", "dossier", "resume")


class Commands(TyperGroup):
    """Imports `agentlab.cli.NAME` only when the command `NAME` is wanted."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        single = typer.Typer(add_completion=False, rich_markup_mode="markdown")
        single.command(cmd_name)(getattr(import_module(f"agentlab.cli.{cmd_name}"), cmd_name))
        return typer.main.get_command(single)

    def invoke(self, ctx: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # Not every terminal can show every sign.
        try:
            with _ending_as_on_ctrl_c():
                return super().invoke(ctx)
        except AgentlabError as error:
            raise _fail(str(error), error.hint, error.exit_code) from error
        except typer.TyperException as error:
            help_command = " ".join(filter(None, ["agentlab", ctx.invoked_subcommand, "--help"]))
            hint = f"See `{help_command}`."
            raise _fail(error.format_message(), hint, ExitCode.BAD_INPUT) from error
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
            hint = "Check the path and its permissions."
            if error.errno == errno.ENOSPC:
                hint = "Free some space on that disk; TMPDIR moves the temporary files."
            raise _fail(cause, hint, ExitCode.BAD_INPUT) from error
        except KeyboardInterrupt as error:
            hint = "If a run had started, `agentlab resume` on its folder finishes it."
            raise _fail("Interrupted.", hint, ExitCode.INTERRUPTED) from error


@contextmanager
def _ending_as_on_ctrl_c() -> Iterator[None]:
    """Told to end, a command still removes its temporary files and ends its programs."""

    def interrupt(number: int, frame: object) -> None:
        # A job started in the background ignores Ctrl-C.
        if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
            raise KeyboardInterrupt
        signal.raise_signal(signal.SIGINT)

    endings = [signal.SIGTERM]
    if sys.platform != "win32":
        endings.append(signal.SIGHUP)
    if threading.current_thread() is not threading.main_thread():
        endings = []
    # Under nohup, a hang-up stays ignored.
    taken = [ending for ending in endings if signal.getsignal(ending) == signal.SIG_DFL]
    for ending in taken:
        signal.signal(ending, interrupt)
    try:
        yield
    finally:
        for ending in taken:
            signal.signal(ending, signal.SIG_DFL)


def _fail(cause: str, remedy: str, code: ExitCode) -> typer.Exit:
    from agentlab.render.console import print_error

    print_error(cause, remedy, label="Error" if code == ExitCode.BAD_INPUT else "Stopped")
    return typer.Exit(code)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"agentlab {version('agentlab-cli')}")
        raise typer.Exit


app = typer.Typer(
    name="agentlab",
    cls=Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def main(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Checked numbers about LLM agents: benches, costs and verified sales reports."""
    if context.invoked_subcommand in _USE_A_MODEL:
        from agentlab.render.console import notice, show_warnings
        from agentlab.resources import UNFIT_PROMPT, unfit_prompts

        show_warnings()
        for path in unfit_prompts():
            notice(f"{path} {UNFIT_PROMPT}")


def run() -> None:
    """The program's entry point."""
    # Imports make many objects and few cycles, and a last collection at exit frees nothing.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    app(prog_name="agentlab")
