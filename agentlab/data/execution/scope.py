"""Which rows a run is about: those in one currency, within `--where`, `--from` and `--to`."""

from collections.abc import Collection
from dataclasses import dataclass, field

from sqlglot import exp

from agentlab.data.dataset import LEFT_OUT, Dataset, Engine
from agentlab.data.execution.plan import Layout
from agentlab.data.query import Filter, LabelError, Period, filter_sql, period_sql
from agentlab.data.query.names import parse_filter, parse_labels, split_condition
from agentlab.data.recipe import NOT_A_TRANSACTION, Recipe
from agentlab.figures.currencies import currency_of

ROWS = "typed_rows"
"""Every row of the source, as planned."""


def code_of(label: str) -> str:
    return currency_of(label) or label.upper()


@dataclass
class Scope:
    outside: list[tuple[str, exp.Expr]] = field(default_factory=list)
    """Each reason for a row to be no part of the run, with its condition."""
    columns: list[str] = field(default_factory=list)
    """Those that the conditions test."""
    unmatched: list[str] = field(default_factory=list)
    """The conditions that name a label which no row has."""

    def reason(self, otherwise: exp.Expr) -> exp.Expr:
        """Why a row is outside the run."""
        reasons = exp.case()
        for name, condition in self.outside:
            reasons = reasons.when(condition, exp.convert(name))
        return reasons.else_(otherwise) if self.outside else otherwise

    def narrow(self, whole: Dataset, typed: Collection[str]) -> None:
        """An unknown label is an error in the conditions just `typed`, and not in a recipe's."""
        for text in whole.recipe.where:
            try:
                condition = parse_filter(whole, text)
            except LabelError:
                if text in typed:
                    raise
                condition = _without_unknown_labels(whole, text)
                self.unmatched.append(text)
            if isinstance(condition.key, str):
                self.columns.append(condition.key)
            self.outside.append(("where", _fails(filter_sql(whole, condition))))
        if period := Period.between(whole.recipe.start, whole.recipe.end):
            self.outside.append(("period", _fails(period_sql(whole, period))))


def whole_scope(recipe: Recipe, layout: Layout, engine: Engine) -> Scope:
    scope = Scope()
    for reason in layout.reasons:
        if reason in NOT_A_TRANSACTION:
            scope.outside.append((reason, exp.column(LEFT_OUT, quoted=True).eq(reason)))
    if recipe.currency and recipe.currency_column:
        column = exp.column(recipe.currency_column[0], quoted=True)
        labels = engine.fetch(exp.select(column).distinct().from_(ROWS))
        if others := [label for (label,) in labels if label and code_of(label) != recipe.currency]:
            scope.outside.append(("other_currency", column.isin(*others)))
    return scope


def _fails(condition: exp.Expr) -> exp.Expr:
    """A blank cell fails a test too, where NOT would give NULL."""
    return exp.case().when(condition, "0").else_("1").eq(1)


def _without_unknown_labels(dataset: Dataset, text: str) -> Filter:
    key, operator, typed = split_condition(dataset, text)
    labels: list[str | None] = []
    for value in typed.split(","):
        try:
            labels += parse_labels(dataset, key, operator, value.strip())
        except LabelError:
            if not isinstance(key, str) or dataset.column(key).kind != "text":
                raise
    return Filter(key, tuple(labels), operator)
