"""A cap that holds at any parallelism: the worst case of a call is set aside before it leaves."""

import asyncio
import math
import string
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from agentlab.cost.measures import billed
from agentlab.cost.prices import Prices, today
from agentlab.cost.rates import Price
from agentlab.runs.events import Tariff, Usage
from agentlab.runs.run import Run

OUT_OF_BUDGET = "out_of_budget"
# A model with no known price draws on its own purse, in which a token costs one unit.
_PER_TOKEN = Price(input=1e6, output=1e6, cached=1e6)
_WORD_BYTES = (string.ascii_letters + " ").encode()


@dataclass
class _Purse:
    cap: float
    spent: float = 0
    holds: "set[Hold]" = field(default_factory=set)

    @property
    def free(self) -> float:
        return self.cap - self.spent - sum(hold.amount for hold in self.holds)


@dataclass(frozen=True, eq=False)
class Hold:
    model: Tariff | str
    at_most: Usage
    amount: float


def most_tokens_in(text: bytes | bytearray) -> int:
    """Prose runs near 4 characters a token; digits and signs can take a token each."""
    signs = len(text.translate(None, _WORD_BYTES))
    return math.ceil((len(text) - signs) / 2.5) + signs


def describe_cap(
    cap_usd: float, token_cap: int, prices: Prices, models: Iterable[Tariff | str]
) -> str:
    """The cap that really binds on these models, as a sentence."""
    priced = {str(model): prices.on(model, today()) is not None for model in models}
    unpriced = ", ".join(sorted(name for name, known in priced.items() if not known))
    in_dollars = f"Spending at most ${cap_usd:g}"
    if not unpriced:
        return f"{in_dollars}; --budget sets another cap."
    in_tokens = (
        f"No price is known for {unpriced}, so no dollar cap can bind there: the cap is "
        f"{token_cap:,} tokens (setting token_budget). PRIX_JSON gives a price."
    )
    return f"{in_dollars} on the other models. {in_tokens}" if any(priced.values()) else in_tokens


class Budget:
    """Shared by all the runs of one command. `cap_usd` is None where nothing is paid."""

    def __init__(self, cap_usd: float | None, token_cap: int, prices: Prices) -> None:
        self.cap_usd = cap_usd
        self.prices = prices
        self._dollars = _Purse(math.inf if cap_usd is None else cap_usd)
        self._tokens = _Purse(token_cap)
        self._settled = asyncio.Event()

    @property
    def left_usd(self) -> float:
        return self._dollars.cap - self._dollars.spent

    @property
    def left_tokens(self) -> float:
        """What is left for the models that have no known price."""
        return self._tokens.cap - self._tokens.spent

    def usd(self, model: Tariff | str, usage: Usage) -> float:
        """What this usage would take from the dollar cap."""
        purse, price = self._account(model)
        return price.usd(usage) if purse is self._dollars else 0

    def affords(self, model: Tariff | str, usage: Usage, *, leave_usd: float = 0) -> bool:
        purse, price = self._account(model)
        kept = leave_usd if purse is self._dollars else 0
        return price.usd(usage) <= purse.cap - purse.spent - kept

    def count(self, run: Run) -> None:
        """Charge what a run spent before this process took it up."""
        lost = [(sent.tariff, sent.at_most) for sent in run.unanswered.values()]
        for model, usage in (*billed(run.calls), *lost):
            self.charge(model, usage)

    async def reserve(
        self, model: Tariff | str, wanted: Usage, *, least: int, leave_usd: Callable[[], float]
    ) -> Hold:
        """As `try_reserve`, but an agent that cannot be paid for fails."""
        from agentlab.model.agent import AgentFailed  # It imports the SDK; the recorder must not.

        hold = await self.try_reserve(model, wanted, least=least, leave_usd=leave_usd)
        if hold is None:
            raise AgentFailed(OUT_OF_BUDGET, "what is left cannot pay for this call")
        return hold

    async def try_reserve(
        self,
        model: Tariff | str,
        wanted: Usage,
        *,
        least: int,
        leave_usd: Callable[[], float] = lambda: 0,
    ) -> Hold | None:
        """Set aside `wanted`, or as much output as can be paid for, down to `least` tokens."""
        purse, price = self._account(model)

        def lacking() -> float:
            return price.usd(wanted) - purse.free + (leave_usd() if purse is self._dollars else 0)

        # The calls in flight will give most of their holds back.
        while purse.holds and lacking() > 0:
            self._settled.clear()
            await self._settled.wait()
        if (excess := lacking()) > 0:
            rate = price.for_input(wanted.input_tokens).output / 1e6
            output = wanted.output_tokens - math.ceil(excess / rate) if rate else -1
            if output < least:
                return None
            wanted = wanted.model_copy(update={"output_tokens": output})
        hold = Hold(model, wanted, price.usd(wanted))
        purse.holds.add(hold)
        return hold

    def settle(self, hold: Hold, usage: Usage | None, *, billed_as: Tariff | None = None) -> None:
        """`billed_as` is the tariff that the reply reported, if it is not the one expected."""
        self._account(hold.model)[0].holds.remove(hold)
        if usage:
            self.charge(billed_as or hold.model, usage)
        self._settled.set()

    def charge(self, model: Tariff | str, usage: Usage) -> None:
        purse, price = self._account(model)
        purse.spent += price.usd(usage)

    def _account(self, model: Tariff | str) -> tuple[_Purse, Price]:
        price = self.prices.on(model, today())
        if price is None and isinstance(model, Tariff):
            # A tier that the table lacks must not take its model out of the dollar cap.
            price = self.prices.on(Tariff(model.model, model.vendor), today())
        return (self._dollars, price) if price else (self._tokens, _PER_TOKEN)
