"""One meaningful piece of a text: a figure, a date, a label, a column or a word."""

from dataclasses import dataclass, field

from agentlab.data.dataset import Column
from agentlab.data.query import Key
from agentlab.verify.dates import When
from agentlab.verify.figures import Figure

Labels = dict[Key, tuple[str, ...]]
MEASURE_CUES = (
    "revenue",
    "sales",
    "units",
    "rows",
    "transactions",
    "orders",
    "customers",
    "profit",
    "margin",
    "cost",
    "discount",
    "price",
    "basket",
    "foreign",
)


@dataclass(frozen=True, eq=False)
class Mention:
    start: int
    end: int
    text: str
    cues: frozenset[str] = frozenset()
    """From the vocabulary, or else one of: figure, date, member, column, few (the 5 of
    `top 5`), neutral, unknown, and the signs of punctuation."""
    figure: Figure | None = None
    when: When | None = None
    labels: Labels = field(default_factory=dict)
    """For a member: its label in each column that holds it."""
    column: Column | None = None

    def is_a(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

    @property
    def names_a_measure(self) -> bool:
        return self.is_a(*MEASURE_CUES) or (self.is_a("column") and self.holds_numbers)

    @property
    def names_a_key(self) -> bool:
        """Whether it is something to group by, such as `store` or `month`."""
        return self.is_a("dimension", "year", "quarter", "month", "week", "day", "hour")

    @property
    def holds_numbers(self) -> bool:
        return self.column is not None and self.column.kind == "number"


def implied(*cues: str) -> Mention:
    """A word that the text leaves unsaid."""
    return Mention(0, 0, cues[0], frozenset(cues))
