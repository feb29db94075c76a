"""What the runs of one command share: plugins, connections, pace and budget."""

from collections import defaultdict
from types import TracebackType
from typing import Self

from agentlab.config import Settings
from agentlab.cost.prices import Prices
from agentlab.model.budget import Budget
from agentlab.model.choice import is_paid
from agentlab.model.gateway import Gateway
from agentlab.model.limits import Pace
from agentlab.model.provider import Provider
from agentlab.registry import Registry
from agentlab.runs.events import RunConfig
from agentlab.runs.journal import Journal

DEFAULT_CAP_USD = 2.0


def cap_for(config: RunConfig, budget: float | None) -> float | None:
    """The cap on one run: the user's, or the default if anything is paid for."""
    return budget or (DEFAULT_CAP_USD if is_paid(config) else None)


class Lab:
    def __init__(self, settings: Settings, *, cap_usd: float | None) -> None:
        self.settings = settings
        self.registry = Registry()
        self.prices = Prices.from_environment()
        self.budget = Budget(cap_usd, settings.token_budget, self.prices)
        self._providers: dict[str, Provider] = {}
        self._paces: dict[str, Pace] = defaultdict(
            lambda: Pace(settings.requests_per_minute, settings.tokens_per_minute)
        )

    def with_settings(self, settings: Settings) -> "Lab":
        """A lab on other settings that draws on the same budget. Its caller closes it."""
        other = Lab(settings, cap_usd=None)
        other.budget = self.budget
        limits = {"requests_per_minute", "tokens_per_minute"}
        if settings.model_dump(include=limits) == self.settings.model_dump(include=limits):
            other._paces = self._paces
        return other

    def connect(self, config: RunConfig) -> None:
        """Load what a run needs, so that it fails before it has a folder and times no import."""
        self.registry.orchestrator(config.impl, self.settings)
        for choice in config.models.values():
            self.prices.history(choice.tariff)
            if choice.provider not in self._providers:
                provider = self.registry.provider(choice.provider, self.settings)
                self._providers[choice.provider] = provider

    def gateway(self, journal: Journal) -> Gateway:
        """The gateway of one run. Charge a resumed run's past first, with `budget.count`."""
        self.connect(journal.run.config)
        return Gateway(journal, self._providers, self.budget, self._paces, self.settings)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        tb: TracebackType | None,
    ) -> None:
        for provider in self._providers.values():
            await provider.aclose()
