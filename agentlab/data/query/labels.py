"""Finds the labels of a column from words that someone typed."""

from collections.abc import Iterable
from difflib import get_close_matches

from sqlglot import exp

from agentlab.data.dataset import Column, Dataset
from agentlab.data.query.errors import LabelError
from agentlab.figures.text import fold

MAX_LISTED = 20_000
_MOST_SUGGESTED = 5
_FRAGMENT_LENGTH = 4


def labels_of(dataset: Dataset, column: Column, fragments: Iterable[str] = ()) -> list[str]:
    """All the labels of a text column. Past `MAX_LISTED`, those that hold one of the fragments."""
    labels = _distinct(dataset, column, column.sql.is_(exp.null()).not_())
    if len(labels) <= MAX_LISTED:
        return labels
    text: exp.Expr = exp.Lower(this=column.sql)
    if dataset.engine.dialect == "duckdb":
        text = exp.Anonymous(this="strip_accents", expressions=[text])
    spellings = sorted({spelt for each in fragments for spelt in (each.lower(), fold(each))})
    tests = [exp.StrPosition(this=text.copy(), substr=exp.convert(each)) > 0 for each in spellings]
    return _distinct(dataset, column, exp.or_(*tests)) if tests else []


def find_labels(dataset: Dataset, column: Column, typed: str) -> tuple[str, ...]:
    """The labels that read as this one, whatever their case and accents. Raises `LabelError`."""
    wanted = fold(typed)
    # Some databases compare text whatever its case, so the spelling is the one that comes back.
    if exact := _distinct(dataset, column, column.sql.eq(exp.convert(typed))):
        return tuple(exact)
    labels = labels_of(dataset, column, [typed.strip()])
    if same := tuple(label for label in labels if fold(label) == wanted):
        return same
    ends = (wanted[:_FRAGMENT_LENGTH], wanted[-_FRAGMENT_LENGTH:])
    labels = labels or labels_of(dataset, column, ends)
    nearest = nearest_names(typed, labels)
    known = ", ".join(map(repr, nearest or labels[:_MOST_SUGGESTED]))
    hint = f"Did you mean {known}?" if nearest else f"It has such labels as {known}."
    raise LabelError(
        f"No row has {typed!r} in column {column.name!r}.",
        hint=hint if known else "Check the spelling.",
        column=column.name,
        nearest=nearest,
    )


def nearest_names(typed: str, names: Iterable[str]) -> list[str]:
    """Those that it may misspell, then those that it is a part of."""
    wanted = fold(typed)
    by_fold = {fold(name): name for name in names}
    close = get_close_matches(wanted, by_fold, _MOST_SUGGESTED, cutoff=0.7)
    longer = sorted((name for name in by_fold if wanted in name), key=len)
    return [by_fold[name] for name in dict.fromkeys([*close, *longer])][:_MOST_SUGGESTED]


def _distinct(dataset: Dataset, column: Column, condition: exp.Expr) -> list[str]:
    select = exp.select(column.sql).distinct().from_(dataset.all_rows).where(condition)
    return sorted(str(label) for (label,) in dataset.fetch(select.limit(MAX_LISTED + 1)))
