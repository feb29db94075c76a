"""What this installation can do. Nothing is sent anywhere, and no secret is shown."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from agentlab.config import ROLES, Settings, load_settings
from agentlab.cost.prices import Prices, today
from agentlab.errors import AgentlabError
from agentlab.model.choice import gemini_key, run_config, uses_vertex
from agentlab.registry import Registry
from agentlab.resources import SETTINGS_FILE, UNFIT_PROMPT, unfit_prompts

_SANDBOXES = ("local", "container")


@dataclass(frozen=True)
class Check:
    topic: str
    name: str
    state: Literal["ok", "absent", "broken"]
    """Only `broken` is a fault: what is absent is optional."""
    detail: str


def diagnose() -> list[Check]:
    registry = Registry()
    checks = [*_plugins(registry), _key()]
    try:
        settings = load_settings()
    except AgentlabError as error:
        return [*checks, Check("settings", SETTINGS_FILE, "broken", _explained(error))]
    found = Path(SETTINGS_FILE).is_file()
    detail = "read from this folder" if found else "none here; `agentlab init` writes one"
    checks.append(Check("settings", SETTINGS_FILE, "ok" if found else "absent", detail))
    checks += [Check("prompt", str(path), "broken", UNFIT_PROMPT) for path in unfit_prompts()]
    return [*checks, *_sandboxes(registry, settings), *_prices(settings)]


def _plugins(registry: Registry) -> Iterator[Check]:
    for kind, plugins in registry.plugins.items():
        yield from (Check(kind, name, "ok", plugin.summary) for name, plugin in plugins.items())
    yield from (Check("plugin", name, "broken", why) for name, why in registry.failures.items())


def _key() -> Check:
    redirected = ", at GOOGLE_GEMINI_BASE_URL" if os.environ.get("GOOGLE_GEMINI_BASE_URL") else ""
    if uses_vertex():
        return Check("key", "Vertex", "ok", "chosen by the SDK's variables; not tried")
    if gemini_key():
        name = "GOOGLE_API_KEY" if os.environ.get("GOOGLE_API_KEY") else "GEMINI_API_KEY"
        return Check("key", name, "ok", f"set{redirected}; not tried")
    detail = "not set: dossiers are simulated, and code writes the sales report"
    return Check("key", "GEMINI_API_KEY", "absent", detail)


def _sandboxes(registry: Registry, settings: Settings) -> Iterator[Check]:
    for name in dict.fromkeys([*_SANDBOXES, *filter(None, [settings.executor])]):
        try:
            registry.executor(name, settings)
        except AgentlabError as error:
            state: Literal["broken", "absent"] = "broken" if name == settings.executor else "absent"
            yield Check("sandbox", name, state, _explained(error))
        else:
            yield Check("sandbox", name, "ok", "ready")


def _prices(settings: Settings) -> Iterator[Check]:
    try:
        prices = Prices.from_environment()
    except AgentlabError as error:
        yield Check("price", "PRIX_JSON", "broken", _explained(error))
        return
    for role in ROLES:
        try:
            model = run_config(settings, [role]).models[role].tariff
        except AgentlabError as error:
            yield Check("price", role, "broken", _explained(error))
            continue
        if price := prices.on(model, today()):
            rates = f"${price.input:g} in, ${price.output:g} out per million tokens today"
            yield Check("price", role, "ok", f"{model}: {rates}")
        else:
            yield Check("price", role, "absent", f"{model}: unknown; PRIX_JSON can give it")


def _explained(error: AgentlabError) -> str:
    return f"{error} {error.hint}"
