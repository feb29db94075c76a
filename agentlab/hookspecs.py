"""The three hooks through which every orchestrator, executor and provider arrives."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

import pluggy

if TYPE_CHECKING:
    from agentlab.analyst.executor import Executor
    from agentlab.bench.workload import Workload
    from agentlab.config import Settings
    from agentlab.dossier.job import Orchestrator
    from agentlab.model.provider import Provider

hookspec = pluggy.HookspecMarker("agentlab")
hookimpl = pluggy.HookimplMarker("agentlab")

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class Plugin(Generic[T_co]):
    """Listing a plugin is free: heavy imports belong inside `load`."""

    name: str
    summary: str
    load: Callable[[Settings], T_co]


@hookspec
def agentlab_orchestrators() -> Iterable[Plugin[Orchestrator]]:
    """Ways to run an agent and a dossier, chosen with `--impl`."""
    raise NotImplementedError


@hookspec
def agentlab_executors() -> Iterable[Plugin[Executor]]:
    """Places to run the analyst's code, chosen with `--executor`."""
    raise NotImplementedError


@hookspec
def agentlab_providers() -> Iterable[Plugin[Provider]]:
    """Model services, chosen with `--model ROLE=PROVIDER:NAME`."""
    raise NotImplementedError


@hookspec
def agentlab_workloads() -> Iterable[Plugin[Workload]]:
    """Agents that a bench can measure, chosen with `--workload`."""
    raise NotImplementedError


@hookspec
def agentlab_recipes() -> Iterable[Path]:
    """Recipes for the exports of known systems: TOML files, each found by its `headers`."""
    raise NotImplementedError
