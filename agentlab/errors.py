"""The failures that a user can act on. Anything else is a bug and keeps its traceback."""

from enum import IntEnum


class ExitCode(IntEnum):
    DONE = 0
    CHECK_FAILED = 1
    BAD_INPUT = 2
    STOPPED = 3
    INTERRUPTED = 130


class AgentlabError(Exception):
    """One plain-text line of cause, and one of remedy."""

    exit_code: ExitCode

    def __init__(self, cause: str, *, hint: str) -> None:
        super().__init__(cause)
        self.hint = hint


class UserError(AgentlabError):
    """Bad input or usage."""

    exit_code = ExitCode.BAD_INPUT


class Stopped(AgentlabError):
    """The run cannot go on now, and `resume` can finish it later."""

    exit_code = ExitCode.STOPPED
