"""Which columns are worth breaking the sales down by."""

from collections.abc import Sequence

from agentlab.analyst.sums import Breakdown
from agentlab.analyst.survey import Survey
from agentlab.analyst.wording import noun_for
from agentlab.data.dataset import Dataset
from agentlab.data.parsing import vocabulary

_ROLES = ("product", "customer")
_MOST_SEARCHED = 8
_MOST_SHOWN = 4
_MORE_PRECISE = ("category", "subcategory", "range", "brand")
# The share of the rows past which one label leaves nothing to compare it with.
_NEARLY_CONSTANT = 0.95
_NEARLY_CONSTANT_FLAG = 0.85
_NEARLY_ALL_THE_REVENUE = 0.9
_MOSTLY_BLANK = 0.6


def surveyed(survey: Survey, asked: Sequence[str]) -> list[Breakdown]:
    """Those asked for, then products and customers, then the recipe's own, in its order."""
    dataset = survey.dataset
    roles = [dataset.roles[role] for role in _ROLES if role in dataset.roles]
    offered = [column for column in (*roles, *dataset.breakdowns) if column in dataset.columns]
    # A product's code beside its name would tell each story twice.
    nouns = {role for role in _ROLES if role in dataset.roles}
    offered = [
        column for column in offered if column in roles or noun_for(column.name) not in nouns
    ]
    columns = list(dict.fromkeys([*map(dataset.column, asked), *offered]))
    return [survey.breakdown(column) for column in columns[: max(_MOST_SEARCHED, len(asked))]]


def informative(survey: Survey, breakdowns: Sequence[Breakdown]) -> list[Breakdown]:
    """Without flags that are nearly constant, mostly blank columns, and twins of another."""
    kept: dict[tuple[object, ...], Breakdown] = {}
    for breakdown in breakdowns:
        if _informs(survey, breakdown):
            sums = tuple((each.rows, each.revenue) for each in breakdown.members.values())
            # A row to a member gives the same sums for any column, twin or not.
            is_flat = breakdown.count == survey.total.rows
            kept.setdefault((breakdown.name,) if is_flat else tuple(sorted(sums)), breakdown)
    return list(kept.values())


def shown(searched: Sequence[Breakdown], asked: Sequence[Breakdown]) -> list[Breakdown]:
    return list(asked or searched[:_MOST_SHOWN])


def nouns_of(dataset: Dataset, headers: Sequence[str]) -> dict[str, str]:
    """What sentences call these columns. Of two of a kind, the second keeps its header."""
    by_noun = {role: dataset.roles[role].name for role in _ROLES if role in dataset.roles}
    for header in headers:
        noun = noun_for(header)
        if noun in _MORE_PRECISE and by_noun.get("product") == header:
            del by_noun["product"]
        if noun and header not in by_noun.values():
            by_noun.setdefault(noun, header)
    return {header: noun for noun, header in by_noun.items()}


def _informs(survey: Survey, breakdown: Breakdown) -> bool:
    rows = survey.total.rows
    if breakdown.count < 2:
        return False
    blank_rows = breakdown.unlabelled.rows if breakdown.unlabelled else 0
    if blank_rows > _MOSTLY_BLANK * rows:
        return False
    if breakdown.column in survey.dataset.roles.values():
        return True
    # Recent sales are always the unpaid and the unshipped: a status says nothing of the market.
    if breakdown.name in vocabulary.STATUS:
        return False
    largest = next(iter(breakdown.members.values()))
    if float(largest.revenue) >= _NEARLY_ALL_THE_REVENUE * float(survey.total.revenue) > 0:
        return False
    commonest = max(each.rows for each in breakdown.members.values())
    limit = _NEARLY_CONSTANT_FLAG if breakdown.count == 2 else _NEARLY_CONSTANT
    return commonest < limit * (rows - blank_rows)
