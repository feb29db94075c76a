"""Find the installed plugins, and load one by name."""

from __future__ import annotations

from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast, get_args

import pluggy

from agentlab import hookspecs
from agentlab.errors import AgentlabError, UserError
from agentlab.hookspecs import Plugin

if TYPE_CHECKING:
    from agentlab.analyst.executor import Executor
    from agentlab.bench.workload import Workload
    from agentlab.config import Settings
    from agentlab.dossier.job import Orchestrator
    from agentlab.model.provider import Provider

Kind = Literal["orchestrator", "executor", "provider", "workload"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Registry:
    """A package that fails to load is recorded in `failures`, and disables only itself."""

    def __init__(self) -> None:
        self.plugins: dict[Kind, dict[str, Plugin[Any]]] = {kind: {} for kind in KINDS}
        self.recipes: list[Path] = []
        self.failures: dict[str, str] = {}
        # The bundled plugins go first, so that no other package can take their names.
        for entry in sorted(
            entry_points(group="agentlab"), key=lambda e: (e.value != "agentlab_plugins", e.name)
        ):
            try:
                self.register(entry.load())
            except Exception as error:
                self.failures[f"{entry.name} ({entry.value})"] = f"{type(error).__name__}: {error}"

    def register(self, module: object) -> None:
        """Add what a module's hooks return: all of it, or nothing."""
        manager = pluggy.PluginManager("agentlab")
        manager.add_hookspecs(hookspecs)
        manager.register(module)
        manager.check_pending()
        offered = [
            (kind, plugin)
            for kind in KINDS
            for plugins in getattr(manager.hook, f"agentlab_{kind}s")()
            for plugin in plugins
        ]
        recipes = [Path(path) for paths in manager.hook.agentlab_recipes() for path in paths]
        for kind, plugin in offered:
            if plugin.name in self.plugins[kind]:
                raise ValueError(f"the {kind} name {plugin.name!r} is already taken")
        for kind, plugin in offered:
            self.plugins[kind][plugin.name] = plugin
        self.recipes += recipes

    def names(self) -> list[str]:
        return [name for plugins in self.plugins.values() for name in plugins]

    def find(self, kind: Kind, name: str) -> Plugin[Any]:
        if name not in self.plugins[kind]:
            broken = "".join(f" Plugin {package} failed to load." for package in self.failures)
            raise UserError(
                f"No {kind} is named {name!r}.{broken}",
                hint=f"Choose among {', '.join(self.plugins[kind])}; `agentlab doctor` says more.",
            )
        return self.plugins[kind][name]

    def orchestrator(self, name: str, settings: Settings) -> Orchestrator:
        return cast("Orchestrator", self._load("orchestrator", name, settings))

    def executor(self, name: str, settings: Settings) -> Executor:
        return cast("Executor", self._load("executor", name, settings))

    def provider(self, name: str, settings: Settings) -> Provider:
        return cast("Provider", self._load("provider", name, settings))

    def workload(self, name: str, settings: Settings) -> Workload:
        return cast("Workload", self._load("workload", name, settings))

    def _load(self, kind: Kind, name: str, settings: Settings) -> object:
        plugin = self.find(kind, name)
        try:
            return plugin.load(settings)
        except AgentlabError:
            raise
        except Exception as error:
            raise UserError(
                f"The {kind} {name!r} failed to load: {type(error).__name__}: {error}",
                hint=f"Repair its installation, or choose another {kind}.",
            ) from error
