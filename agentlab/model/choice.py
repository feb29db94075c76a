"""Which provider, model and thinking level serve each role. Imports no SDK."""

import os
from collections.abc import Iterable

from agentlab.config import Role, Settings
from agentlab.cost.table import VERTEX, vendor_at
from agentlab.errors import UserError
from agentlab.runs.events import ModelChoice, RunConfig

DEFAULTS: dict[Role, tuple[str, str | None]] = {
    "planner": ("gemini-3.8-flash", "low"),
    "researcher": ("gemini-3.5-flash-lite", None),
    "writer": ("gemini-3.8-flash", "low"),
    "analyst": ("gemini-3.8-flash", "low"),
    "judge": ("gemini-3.8-flash", "low"),
}

LEVELS = ("minimal", "low", "medium", "high", "xhigh")
# The levels that each model accepts, then its default, from the Gemini API's thinking page.
THINKING: dict[str, tuple[tuple[str, ...], str]] = {
    "gemini-3.5-flash-lite": (LEVELS[:4], "minimal"),
    "gemini-3.5-flash": (LEVELS[:4], "medium"),
    "gemini-3.6-flash": (LEVELS[:4], "medium"),
    "gemini-3.7-flash": (LEVELS[1:4], "medium"),
    "gemini-3.8-flash": (LEVELS[1:4], "medium"),
    "gemini-4-hydrogen": (LEVELS[1:], "high"),
    "gemini-4-neon": (LEVELS[1:], "high"),
    "gemini-4-argon": (LEVELS[1:4], "medium"),
    "gemini-4-carbon": (LEVELS[1:4], "medium"),
}


def gemini_key() -> str | None:
    return (
        os.environ.get("GOOGLE_API_KEY") or os.environ.get("GEMINI_API_KEY") or ""
    ).strip() or None


def uses_vertex() -> bool:
    switch = os.environ.get("GOOGLE_GENAI_USE_ENTERPRISE") or os.environ.get(
        "GOOGLE_GENAI_USE_VERTEXAI", ""
    )
    return switch.lower() in ("true", "1")


def openai_base_url(settings: Settings) -> str:
    """Empty if the user named none: documents never go to the SDK's default."""
    in_settings = settings.plugins.get("openai", {}).get("base_url", "")
    return os.environ.get("OPENAI_BASE_URL", "").strip() or str(in_settings)


def has_gemini() -> bool:
    return gemini_key() is not None or uses_vertex()


def has_analyst(settings: Settings) -> bool:
    """Without one, code writes the sales report: the simulator never stands in for it."""
    return has_gemini() or "analyst" in settings.model


def run_config(settings: Settings, roles: Iterable[Role]) -> RunConfig:
    """The variables of a run that needs these roles.

    The simulator stands in only when there is no key and no real model is named for any of them.
    """
    needed = list(roles)
    named = [settings.model[role] for role in needed if role in settings.model]
    offline = all(name.startswith("simulator:") for name in named) and (
        bool(named) or not has_gemini()
    )
    return RunConfig(
        impl=settings.impl,
        parallel=settings.parallel,
        synthesis=settings.synthesis,
        prefetch=settings.prefetch,
        max_turns=settings.max_turns,
        models={role: _choose(role, settings, offline=offline) for role in needed},
    )


def thinking_level(choice: ModelChoice) -> str:
    """The level at which the model will think, as far as we know it."""
    if choice.thinking is None and choice.model in THINKING:
        return THINKING[choice.model][1]
    return choice.thinking or ("medium" if choice.provider == "gemini" else "minimal")


def may_think_unasked(choice: ModelChoice) -> bool:
    """Of another vendor's model we know neither whether it thinks, nor how long."""
    return choice.thinking is None and choice.provider not in ("gemini", "simulator")


def is_paid(config: RunConfig) -> bool:
    return any(choice.provider != "simulator" for choice in config.models.values())


def _choose(role: Role, settings: Settings, *, offline: bool) -> ModelChoice:
    default_model, default_level = DEFAULTS[role]
    name = settings.model.get(role, f"simulator:{default_model}" if offline else default_model)
    provider, model = name.split(":", 1) if ":" in name else ("gemini", name)
    if provider in ("gemini", "simulator"):
        model = model.removeprefix("models/")
    if not model:
        raise UserError(f"{name!r} names no model for the {role}.", hint="Write PROVIDER:NAME.")
    if provider == "gemini" and not has_gemini():
        offline_name = f"--model {role}=simulator:{model} to simulate it"
        remedy = offline_name if role in settings.model else "--model all=PROVIDER:NAME"
        raise UserError(
            f"The {role} model {model} needs a Gemini key, and none is set.",
            hint=f"Set GEMINI_API_KEY, or pass {remedy}.",
        )
    accepted = THINKING[model][0] if model in THINKING else ("none", *LEVELS)
    level = settings.thinking.get(role, default_level if model in THINKING else None)
    if level not in (*accepted, "default", None):
        raise UserError(
            f"{model} has no thinking level {level!r}.",
            hint=f"Pass --thinking {role}=LEVEL with one of {', '.join(accepted)}, or default.",
        )
    return ModelChoice(
        provider=provider,
        model=model,
        thinking=None if level == "default" else level,
        vendor=_vendor(provider, settings),
    )


def _vendor(provider: str, settings: Settings) -> str | None:
    """Who bills, where a model's name alone does not say."""
    if provider == "openai":
        return vendor_at(openai_base_url(settings))
    return VERTEX if provider == "gemini" and uses_vertex() else None
