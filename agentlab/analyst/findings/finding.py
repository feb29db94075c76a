"""A finding, and what the searches for one have to work with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agentlab.analyst.charts import Chart, Tone
from agentlab.analyst.sentences import Sentence
from agentlab.analyst.sums import Breakdown
from agentlab.analyst.survey import Survey
from agentlab.analyst.wording import Value, Wording, noun_for
from agentlab.data.query import ORDERS, Query

_GOODS = ("product", "subcategory", "category", "range", "brand")


@dataclass(frozen=True)
class Finding:
    kind: str
    amount: float
    """The money at stake, never negative."""
    tone: Tone
    headline: Sentence
    detail: Sentence
    chart: Chart | None
    queries: Sequence[Query]
    """What shows it, for a model that is to comment on it."""
    members: Mapping[str, str] = field(default_factory=dict)
    """The label that it is about, by column."""
    advice: str = ""
    """Its key among the phrases, where that is not the kind."""
    advice_values: Mapping[str, Value] = field(default_factory=dict)

    @property
    def text(self) -> Sentence:
        return Sentence.joined([self.headline, self.detail])


@dataclass(frozen=True)
class Search:
    survey: Survey
    words: Wording
    breakdowns: Sequence[Breakdown]

    def with_role(self, role: str) -> Breakdown | None:
        column = self.survey.dataset.roles.get(role)
        return next((each for each in self.breakdowns if each.column == column), None)

    def is_goods(self, breakdown: Breakdown) -> bool:
        return breakdown is self.with_role("product") or noun_for(breakdown.name) in _GOODS

    @property
    def goods(self) -> Breakdown | None:
        """The finest column of what is sold. Over any other, an average price follows the mix."""
        finest = max(filter(self.is_goods, self.breakdowns), key=lambda b: b.count, default=None)
        return self.with_role("product") or finest

    def rows_a_sale(self, breakdown: Breakdown | None = None) -> float:
        """The lines of one order come together, unless they are told apart by product."""
        orders = self.survey.overall.get(ORDERS)
        if not orders or (breakdown and breakdown is self.with_role("product")):
            return 1
        return self.survey.total.rows / float(orders)
