"""Places where model-written code runs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from agentlab.hookspecs import Plugin, hookimpl

if TYPE_CHECKING:
    from agentlab.analyst.executor import Executor
    from agentlab.config import Settings


@hookimpl
def agentlab_executors() -> Iterable[Plugin[Executor]]:
    def builtin(settings: Settings) -> Executor:
        from agentlab.analyst.executor import ModelSide

        return ModelSide()

    return [Plugin("builtin", "Gemini's own code execution tool", builtin)]
