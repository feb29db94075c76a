"""A query as one SELECT, which SQLGlot writes in any dialect."""

from sqlglot import exp

from agentlab.data.dataset import Dataset
from agentlab.data.query.errors import QueryError
from agentlab.data.query.formulas import formula, percent
from agentlab.data.query.keys import filter_sql, key_sql, period_sql
from agentlab.data.query.periods import Period, TimeUnit
from agentlab.data.query.terms import WIN_RATE, Measure, Query, is_total

_HAVE_AN_EXACT_MEDIAN = ("duckdb", "postgres", "snowflake")


def select_for(dataset: Dataset, query: Query) -> exp.Select:
    """Its columns are `key_0`..., `value_0`..., then `before_0`... if `against` is a period."""
    base = query.against if isinstance(query.against, Period) else None
    # Lost deals are no sales, so a win rate reads the rows that were left out too.
    reads_all_rows = WIN_RATE in query.measures
    conditions = [filter_sql(dataset, condition) for condition in query.filters]
    periods = [period_sql(dataset, period) for period in (query.period, base) if period]
    if periods and (query.period or not base):
        conditions.append(exp.or_(*periods))

    def aggregate(measure: Measure, period: Period | None) -> exp.Expr:
        tests = [period_sql(dataset, period)] if base and period else []
        if reads_all_rows and measure != WIN_RATE:
            tests.append(dataset.left_out.is_(exp.null()))
        value = formula(dataset, measure, exp.and_(*tests) if tests else None)
        if measure.share:
            return percent(value, _whole(dataset, query, measure, period))
        if base and is_total(measure):
            return exp.Coalesce(this=value, expressions=[exp.convert(0)])
        return value

    keys = [key_sql(dataset, key) for key in query.by]
    values = [aggregate(measure, query.period) for measure in query.measures]
    befores = [aggregate(measure, base) for measure in query.measures] if base else []
    select = exp.select(
        *_aliased(keys, "key"), *_aliased(values, "value"), *_aliased(befores, "before")
    )
    select = select.from_(dataset.all_rows if reads_all_rows else dataset.sales, copy=False)
    if conditions:
        select = select.where(*conditions, copy=False)
    if keys:
        select = select.group_by(*(key.copy() for key in keys), copy=False)
        select = select.order_by(*_ordering(query, keys, values, befores), copy=False)
    if dataset.engine.dialect not in _HAVE_AN_EXACT_MEDIAN and select.find(exp.Median):
        select = _with_ranked_medians(select, keys)
    return select.limit(query.top, copy=False) if keys and query.top else select


def _aliased(expressions: list[exp.Expr], prefix: str) -> list[exp.Expr]:
    return [each.as_(f"{prefix}_{index}") for index, each in enumerate(expressions)]


def _whole(dataset: Dataset, query: Query, measure: Measure, period: Period | None) -> exp.Expr:
    """What a share is a share of. With no key, the filters choose the part."""
    total = measure._replace(share=False)
    if not is_total(total):
        raise QueryError(
            f"{total} does not add up, so it has no shares.",
            hint="Ask for the share of a sum or a count, such as revenue or orders.",
        )
    filters = [each for each in query.filters if query.by and each.key not in query.by]
    return select_for(dataset, Query([total], filters=filters, period=period)).subquery()


def _ordering(
    query: Query, keys: list[exp.Expr], values: list[exp.Expr], befores: list[exp.Expr]
) -> list[exp.Ordered]:
    def ordered(value: exp.Expr, *, descending: bool = False) -> exp.Ordered:
        return exp.Ordered(this=value.copy(), desc=descending or None, nulls_first=False)

    # Ties go by label, so that every database gives the same rows.
    by_label = [ordered(key) for key in keys]
    if query.ranking is None:
        coarsest_first = [unit for unit in reversed(TimeUnit) if unit in query.by]
        by_time = [by_label[query.by.index(unit)] for unit in coarsest_first]
        others = [each for each in by_label if each not in by_time]
        return [*by_time, ordered(values[0], descending=True), *others] if others else by_time
    ranked = values[0] - befores[0] if befores and query.ranking in ("rise", "fall") else values[0]
    return [ordered(ranked, descending=query.ranking in ("largest", "rise")), *by_label]


def _with_ranked_medians(select: exp.Select, keys: list[exp.Expr]) -> exp.Select:
    """Where a database has no exact median, it is the mean of the one or two middle rows."""
    source = select.args["from_"].this
    ranked = exp.select(exp.column(exp.Star(), table=source.name)).from_(source.copy())
    ranked.set("where", select.args.pop("where", None))
    for index, median in enumerate(list(select.find_all(exp.Median))):
        value = median.this
        rank, size = exp.column(f"median_rank_{index}"), exp.column(f"median_size_{index}")
        in_order = exp.Order(expressions=[exp.Ordered(this=value.copy(), nulls_first=False)])
        windows = {
            rank.name: exp.Window(this=exp.RowNumber(), order=in_order),
            size.name: exp.Window(this=exp.Count(this=value.copy())),
        }
        for name, window in windows.items():
            window.set("partition_by", [key.copy() for key in keys])
            ranked = ranked.select(window.as_(name), copy=False)
        is_middle = (rank * 2).between(size, size + 2)
        median.replace(exp.Avg(this=exp.case().when(is_middle, value)))
    return select.from_(ranked.subquery("ranked"), copy=False)
