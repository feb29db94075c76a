"""Which measure the words name. With none named, a figure gets no verdict."""

from collections.abc import Iterator
from dataclasses import dataclass

from agentlab.data import query as q
from agentlab.data.dataset import Dataset
from agentlab.data.query import Key, Measure, TimeUnit
from agentlab.figures.numbers import Number
from agentlab.verify.clauses import Clause
from agentlab.verify.frames import Frame
from agentlab.verify.mentions import Mention
from agentlab.verify.questions import Fit, NotUnderstood, Option, Quantity, Scope, Statistic
from agentlab.verify.vocabulary import keys_of, vocabulary

_COUNTED = ("rows", "transactions", "orders", "customers")
_STATISTICS = ("mean", "median", "total")
_ROLES = ("revenue", "units", "profit", "cost")
_EVERY = {
    "daily": TimeUnit.DAY,
    "weekly": TimeUnit.WEEK,
    "monthly": TimeUnit.MONTH,
    "quarterly": TimeUnit.QUARTER,
    "yearly": TimeUnit.YEAR,
}
_USUAL_UNITS = (TimeUnit.DAY, TimeUnit.WEEK, TimeUnit.MONTH, TimeUnit.YEAR)
_GENERIC_NAMES = {("total",), ("total", "price"), ("montant",)}

_SOLD = Mention(0, 0, "sold", frozenset({"units", "sold"}))


@dataclass(frozen=True)
class Naming:
    """The word that names the measure, and the clauses up to the one that holds it."""

    word: Mention
    clauses: list[Clause]
    is_in_a_title: bool = False
    is_doubtful: bool = False

    @property
    def words(self) -> Clause:
        return sum(self.clauses, Clause())


def find_naming(frame: Frame, number: Number | None) -> Naming:
    is_money = bool(number and number.currency)
    for clause in [frame.own, *frame.earlier]:
        if word := _naming_word(clause, number, is_own=clause is frame.own):
            has_rivals = clause is not frame.own and _names_several(clause)
            return Naming(word, _distinct([frame.own, clause]), is_doubtful=has_rivals)
    if is_money and frame.own.has("loss"):
        return Naming(Mention(0, 0, "loss", frozenset({"profit"})), [frame.own], is_doubtful=True)
    if frame.sentence.has("foreign"):
        raise NotUnderstood("no measure is named")
    # Under "Sales", a bare number with no subject may be anything.
    is_adrift = number and number.is_bare and not frame.own.has("member", "date", "colon")
    for title in () if is_adrift else frame.titles[:2]:
        if word := _naming_word(title, number, is_own=False):
            is_far = title is not frame.titles[0]
            return Naming(word, [frame.own, title], True, is_far or _names_several(title))
    # "North brought in $5": among words that are all known, money can be nothing else.
    amounts = [m for m in frame.sentence.all("figure") if m.figure and m.figure.number.currency]
    is_stated = is_money or (amounts and number and number.is_percent)
    context = sum(frame.titles[:1], frame.sentence)
    if (is_stated or frame.own.has("total")) and not context.has("foreign"):
        revenue = Mention(0, 0, "revenue", frozenset({"revenue" if is_stated else "sales"}))
        return Naming(revenue, [frame.own], is_doubtful=context.has("unknown") or not is_stated)
    for clause in frame.last_sentence if frame.sentence.subjects else ():
        if word := _naming_word(clause, number, is_own=False):
            return Naming(word, [frame.own], is_doubtful=True)
    raise NotUnderstood("no measure is named")


def _distinct(clauses: list[Clause]) -> list[Clause]:
    return clauses[:1] if clauses[0] is clauses[1] else clauses


def _names_several(clause: Clause) -> bool:
    named = {m.column or m.cues for m in clause.measures if not m.is_a(*_COUNTED)}
    return len(named) > 1 and clause.has("and", "comma", "than")


def _naming_word(clause: Clause, number: Number | None, *, is_own: bool) -> Mention | None:
    is_money = bool(number and number.currency)
    figure = clause.figure
    governed = [first for per in clause.all("per", "each") for first in _noun_after(clause, per)]
    words = [m for m in clause.mentions if m not in governed]
    if is_own and figure and not is_money:
        # "35 orders", "24 sales records", "51% of customers".
        following = _noun_after(clause, figure)
        if not following and clause.after(figure).without("member").opens_with("goods"):
            return _SOLD
        if following and (following[-1].is_a(*_COUNTED) or (number and number.is_bare)):
            return following[-1]
    measures = [m for m in words if m.names_a_measure and not _is_a_key(m)]
    nouns = [m for m in words if m.is_a(*_COUNTED, "column", "dimension") and m not in measures]
    counted = [m for m in measures if m.is_a(*_COUNTED)]
    amounts = [m for m in measures if m not in counted]
    if (
        is_money
        and clause.has("per")
        and clause.after(clause.all("per")[0]).opens_with("units", "goods")
    ):
        return Mention(0, 0, "price", frozenset({"price"})) if not amounts else amounts[-1]
    if is_money:
        amounts = [m for m in amounts if not m.is_a("units")]
    elif counter := next(iter(clause.all("count", "distinct")), None):
        near = _noun_after(clause, counter) or clause.before(counter).mentions[-1:]
        named = [m for m in near if m in measures or m in nouns]
        return named[-1] if named else next(iter(counted), counter)
    margins = [m for m in amounts if m.is_a("margin")]
    is_of_a_whole = figure and clause.after(figure).opens_with("of")
    if margins and number and number.is_percent and not (is_own and is_of_a_whole):
        return margins[0]
    if amounts:
        return _nearest(clause, amounts)
    if is_money:
        return None
    if clause.has("sold") or (clause.has("goods") and clause.has("total", "per") and not counted):
        return _SOLD
    if clause.has("total") and nouns and not counted and not clause.has("member", "by"):
        return nouns[-1]
    return _nearest(clause, counted) if counted else None


def _is_a_key(mention: Mention) -> bool:
    return mention.is_a("dimension", "year", "month", "week", "day", "hour", "quarter")


def _noun_after(clause: Clause, mention: Mention) -> list[Mention]:
    """The nouns that follow, past the words that only describe them."""
    nouns: list[Mention] = []
    for word in clause.after(mention).mentions:
        if word.names_a_measure or word.column or _is_a_key(word):
            nouns.append(word)
        elif nouns or not word.is_a(
            "member", "total", "distinct", "article", "of", "each", "goods"
        ):
            break
    return nouns


def _nearest(clause: Clause, words: list[Mention]) -> Mention:
    """In `$5 in profit`, the word after the figure; else the last one before it."""
    if figure := clause.figure:
        after = clause.after(figure).without("within", "of", "article", "total", "neutral", "mean")
        if after.mentions and after.mentions[0] in words:
            return after.mentions[0]
        words = [word for word in words if word in clause.before(figure).mentions] or words
    specific = [word for word in words if not word.is_a("sales")]
    return (specific or words)[-1]


def find_quantities(
    naming: Naming, frame: Frame, scope: Scope, number: Number | None, dataset: Dataset
) -> list[Option[Quantity]]:
    """Each total that the word may name, under each statistic that the words may ask for."""
    words = _statistic_words(naming, frame)
    options = [
        Option(statistic.value, min(total.fit, statistic.fit))
        for total in _totals(naming, number, dataset)
        for statistic in _statistics(total.value, words, frame, scope, dataset)
    ]
    for other in naming.words.measures:
        if other != naming.word and not other.is_a("foreign"):
            rivals = _totals(Naming(other, []), number, dataset)
            options += [Option(Quantity(rival.value), Fit.STRAINED) for rival in rivals]
    return options


def _statistic_words(naming: Naming, frame: Frame) -> Clause:
    """The figure's own words, unless they leave the statistic to those that name the measure."""
    is_an_extreme = frame.own.has("top", "bottom") and not frame.own.subjects
    if frame.own.has(*_STATISTICS) or frame.own.measures or is_an_extreme:
        return frame.own
    donors = [*frame.earlier, *frame.titles[:1]]
    stating = next((each for each in donors if each.has(*_STATISTICS) or each.measures), Clause())
    return frame.own + stating.without("member", "date", "figure", "top", "bottom")


def _totals(naming: Naming, number: Number | None, dataset: Dataset) -> Iterator[Option[Measure]]:
    word, words = naming.word, naming.words
    is_a_count = number is None or (number.is_bare and number.value % 1 == 0)
    may_count = is_a_count or bool(number and number.is_percent)
    orders = q.ORDERS if "order" in dataset.roles else q.ROWS
    if word.is_a("foreign"):
        raise NotUnderstood(f"the data does not give {word.text!r}")
    if word.is_a("count") or (word.is_a("sales") and words.has("count")):
        yield from (Option(q.ROWS), Option(orders), Option(q.UNITS, Fit.PLAUSIBLE))
    elif word.is_a("basket"):
        has_orders = "order" in dataset.roles
        # With no order number a row is one sale, unless it sums up a whole month.
        fit = Fit.PLAIN if has_orders or dataset.grain in (None, "hour", "day") else Fit.PLAUSIBLE
        yield Option(q.AVERAGE_ORDER if has_orders else q.REVENUE, fit)
    elif word.is_a(*_COUNTED):
        yield from _counts(word, orders, dataset)
    elif word.column and (not word.holds_numbers or _is_a_key(word)):
        is_asked = words.has("count", "distinct", "total") and not words.has("member")
        yield Option(
            Measure("distinct", word.column.name), Fit.PLAIN if is_asked else Fit.PLAUSIBLE
        )
        yield Option(q.ROWS, Fit.STRAINED)
    else:
        if word.column:
            yield Option(_sum_of(word.column.name, dataset))
        yield from _amounts(word, dataset, says_how=words.has(*_STATISTICS))
        if word.is_a("sales", "sold") and may_count:
            fit = Fit.PLAUSIBLE if number and number.is_bare else Fit.STRAINED
            others = (q.UNITS, q.ROWS, orders, *([q.REVENUE] if word.is_a("sold") else []))
            yield from (Option(measure, fit) for measure in others)
        if word.is_a("units") and is_a_count:
            yield from (Option(measure, Fit.PLAUSIBLE) for measure in (q.ROWS, orders))


def _counts(word: Mention, orders: Measure, dataset: Dataset) -> Iterator[Option[Measure]]:
    if word.holds_numbers and word.column:
        yield Option(Measure("sum", word.column.name), Fit.PLAUSIBLE)
    if word.is_a("customers"):
        yield Option(q.CUSTOMERS)
        # Where no customer is named, authors call each row one.
        yield Option(q.ROWS, Fit.STRAINED if "customer" in dataset.roles else Fit.PLAUSIBLE)
    elif word.is_a("orders"):
        yield Option(orders)
        yield Option(q.ROWS, Fit.STRAINED)
    else:
        yield Option(q.ROWS)
        yield Option(orders, Fit.PLAIN if word.is_a("transactions") else Fit.STRAINED)


def _amounts(word: Mention, dataset: Dataset, *, says_how: bool) -> Iterator[Option[Measure]]:
    """A term names the measure, and any column that bears the same name."""
    term = "revenue" if word.is_a("sales") else None
    term = next((cue for cue in (*_ROLES, "margin", "price", "discount") if word.is_a(cue)), term)
    if term is None:
        return
    # `Shipping Cost` is its own column, and not the cost.
    is_the_term = word.column is None or bool(_terms_in(word.text))
    fit = Fit.PLAIN if is_the_term else Fit.STRAINED
    if term == "discount" and not says_how:
        fit = min(fit, Fit.PLAUSIBLE)  # "A 20% discount" is a level of discount, not their total.
    named = {"price": [q.AVERAGE_PRICE], "discount": [q.DISCOUNTS, q.DISCOUNT_RATE]}
    yield from (Option(measure, fit) for measure in named.get(term, [Measure(term)]))
    for column in dataset.columns:
        terms = _terms_in(column.name)
        is_revenue = "sales" in terms or keys_of(column.name) in _GENERIC_NAMES
        if column.kind == "number" and (term in terms or (term == "revenue" and is_revenue)):
            is_alone = term in ("price", "discount") or term not in dataset.roles
            column_fit = Fit.PLAIN if is_alone else Fit.PLAUSIBLE
            yield Option(_sum_of(column.name, dataset), min(fit, column_fit))
    if term == "margin":
        yield Option(q.PROFIT, Fit.PLAUSIBLE)


def _terms_in(name: str) -> frozenset[str]:
    keys = tuple(key for key in keys_of(name) if key not in ("total", "usd", "eur"))
    return vocabulary("fr").cues.get(keys, frozenset())


def _sum_of(column: str, dataset: Dataset) -> Measure:
    roles = (role for role in _ROLES if role in dataset.roles)
    role = next((role for role in roles if dataset.roles[role].name == column), None)
    return Measure(role) if role else Measure("sum", column)


def _statistics(
    measure: Measure, words: Clause, frame: Frame, scope: Scope, dataset: Dataset
) -> Iterator[Option[Quantity]]:
    column = dataset.roles[measure.name].name if measure.name in dataset.roles else measure.column
    if measure.name == "distinct" or measure.name == "margin":
        column = None
    is_additive = q.is_total(measure) and measure.name != "sum"
    per = _per(words, scope, dataset)

    def of(statistic: Statistic, fit: Fit) -> Iterator[Option[Quantity]]:
        """Of the rows, or of the totals by the unit that the words give, or might have given."""
        if per is not None and q.is_total(measure):
            yield Option(Quantity(measure, statistic, per), fit)
            fit = min(fit, Fit.PLAUSIBLE)
        if column is not None:
            yield Option(Quantity(Measure(statistic, column)), fit)
        elif not q.is_total(measure):
            yield Option(Quantity(measure), fit)
        if q.is_total(measure) and words.has("mean", "median", "top", "bottom"):
            roles = [
                dataset.roles[role].name for role in ("order", "customer") if role in dataset.roles
            ]
            keys: list[Key] = [*_USUAL_UNITS, *roles]
            for key in keys:
                yield Option(Quantity(measure, statistic, key), Fit.STRAINED)

    extreme: Statistic = "min" if frame.sentence.has("bottom") else "max"
    if words.has("median"):
        yield from of("median", Fit.PLAIN)
    elif words.has("mean") or (words.has("per") and per is not None):
        yield from of("mean", Fit.PLAIN)
        yield Option(Quantity(measure), Fit.STRAINED)
    elif frame.own.figure and frame.sentence.has("ranges"):
        yield from of("min", Fit.PLAUSIBLE)
        yield from of("max", Fit.PLAUSIBLE)
    elif _is_an_extreme(frame, scope):
        is_of_one_row = per is not None or not frame.own.has("dimension", "column", *_COUNTED)
        extreme = "min" if frame.own.has("bottom") else "max"
        yield from of(extreme, Fit.PLAIN if is_of_one_row and not scope.periods else Fit.PLAUSIBLE)
        if scope.members:
            yield Option(Quantity(measure), Fit.PLAUSIBLE)
        for noun in frame.own.mentions:
            if key := _key_of(noun, dataset):
                yield Option(Quantity(measure, extreme, key), Fit.PLAUSIBLE)
    else:
        is_plain = is_additive or words.has("total") or not q.is_total(measure)
        is_of_each = per is not None and not words.has("total")
        yield Option(Quantity(measure), Fit.PLAIN if is_plain and not is_of_each else Fit.PLAUSIBLE)
        yield from of("mean", Fit.STRAINED if is_plain and not is_of_each else Fit.PLAUSIBLE)
        if sum(frame.titles[:1], frame.sentence).has("top", "bottom", "single"):
            yield from of(extreme, Fit.PLAUSIBLE if frame.sentence.has("single") else Fit.STRAINED)


def _is_an_extreme(frame: Frame, scope: Scope) -> bool:
    """`Highest sale: $5` is a maximum. `North had the highest sales, $5` is North's total."""
    figure = frame.own.figure
    if figure is None or not frame.own.before(figure).has("top", "bottom"):
        return False
    is_a_year = all(period.unit is TimeUnit.YEAR for period in scope.periods)
    is_named = scope.members or not is_a_year or frame.own.has("date")
    return (frame.own.has("single") and not frame.own.has("total")) or not is_named


def _per(words: Clause, scope: Scope, dataset: Dataset) -> Key | None:
    """The `month` of `per month` or `monthly`, unless the figure is about one month."""
    keys: list[Key | None] = [unit for cue, unit in _EVERY.items() if words.has(cue)]
    for per in words.all("per", "each"):
        nouns = _noun_after(words, per)
        if not nouns:
            continue
        keys.append(_key_of(nouns[-1], dataset))
        if keys[-1] is None and not nouns[-1].is_a("units", "sales", *_COUNTED):
            raise NotUnderstood(f"the data has no column for {nouns[-1].text!r}")
    fixed = {*scope.labels, *(period.unit for period in scope.periods)}
    return next((key for key in keys if key is not None and key not in fixed), None)


def _key_of(noun: Mention, dataset: Dataset) -> Key | None:
    if unit := next((unit for unit in TimeUnit if noun.is_a(unit.value)), None):
        return unit
    for cue, role in (("orders", "order"), ("transactions", "order"), ("customers", "customer")):
        if noun.is_a(cue):
            return dataset.roles[role].name if role in dataset.roles else None
    is_a_key = noun.column and (not noun.holds_numbers or noun.is_a("dimension"))
    return noun.column.name if noun.column and is_a_key else None
