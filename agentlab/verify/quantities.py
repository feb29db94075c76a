"""Whether a figure is its measure's total, or a mean, a median or an extreme, and of what."""

from collections.abc import Iterator
from dataclasses import dataclass

from agentlab.data.dataset import Dataset
from agentlab.data.query import Key, Measure, TimeUnit, is_total
from agentlab.figures.numbers import Number
from agentlab.verify.clauses import Clause
from agentlab.verify.frames import Frame
from agentlab.verify.measures import find_measures
from agentlab.verify.mentions import Mention
from agentlab.verify.naming import COUNTED, Naming, nouns_after
from agentlab.verify.questions import Fit, NotUnderstood, Option, Quantity, Scope, Statistic

_STATISTICS = ("mean", "median", "total")
_EVERY = {
    "daily": TimeUnit.DAY,
    "weekly": TimeUnit.WEEK,
    "monthly": TimeUnit.MONTH,
    "quarterly": TimeUnit.QUARTER,
    "yearly": TimeUnit.YEAR,
}
_ROLE_OF_NOUN = {"orders": "order", "transactions": "order", "customers": "customer"}


def find_quantities(
    naming: Naming, frame: Frame, scope: Scope, number: Number | None, dataset: Dataset
) -> list[Option[Quantity]]:
    words = _statistic_words(frame)
    reader = _StatisticReader(frame, words, scope, _per(words, scope, dataset), dataset)
    options = [
        Option(quantity.value, min(measure.fit, quantity.fit))
        for measure in find_measures(naming, number, dataset)
        for quantity in reader.quantities(measure.value)
    ]
    for other in naming.words.measures:
        if other is not naming.word and not other.is_a("foreign"):
            rivals = find_measures(Naming(other, Clause()), number, dataset)
            options += [Option(Quantity(rival.value), Fit.STRAINED) for rival in rivals]
    return options


def column_of(measure: Measure, dataset: Dataset) -> str | None:
    """The column whose rows a total adds up, if the source has one."""
    role = dataset.roles.get(measure.name)
    if role is not None:
        return role.name if role in dataset.columns else None
    return None if measure.name == "distinct" else measure.column


@dataclass(frozen=True)
class _StatisticReader:
    frame: Frame
    words: Clause
    scope: Scope
    per: Key | None
    dataset: Dataset

    def quantities(self, measure: Measure) -> Iterator[Option[Quantity]]:
        words = self.words
        if words.has("median"):
            yield from self._of("median", measure, Fit.PLAIN)
        elif words.has("mean") or (words.has("per") and self.per is not None):
            yield from self._of("mean", measure, Fit.PLAIN)
            yield Option(Quantity(measure), Fit.STRAINED)
        elif self.frame.own.figure and sum(self.frame.earlier[:1], self.frame.own).has("ranges"):
            yield from self._of("min", measure, Fit.PLAUSIBLE)
            yield from self._of("max", measure, Fit.PLAUSIBLE)
        elif self._is_an_extreme():
            yield from self._extremes(measure)
        else:
            yield from self._unstated(measure)

    def _of(self, statistic: Statistic, measure: Measure, fit: Fit) -> Iterator[Option[Quantity]]:
        """Of the totals by the unit that the words give, or of the rows."""
        if not is_total(measure):
            yield Option(Quantity(measure), fit)
            return
        if self.per is not None:
            yield Option(Quantity(measure, statistic, self.per), fit)
            if statistic == "mean" and isinstance(self.per, TimeUnit):
                yield Option(Quantity(measure, statistic, self.per, with_empty=True), fit)
            fit = min(fit, Fit.PLAUSIBLE)
        if column := column_of(measure, self.dataset):
            yield Option(Quantity(Measure(statistic, column)), fit)
        elif measure.name in self.dataset.roles and statistic == "mean":
            yield Option(Quantity(measure, statistic, None), fit)
        if self.words.has("mean", "median", "top", "bottom"):
            for key in self._unsaid_units():
                yield Option(Quantity(measure, statistic, key), Fit.STRAINED)

    def _unsaid_units(self) -> Iterator[Key]:
        yield from (TimeUnit.DAY, TimeUnit.WEEK, TimeUnit.MONTH, TimeUnit.YEAR)
        roles = self.dataset.roles
        yield from (roles[role].name for role in ("order", "customer") if role in roles)

    def _is_an_extreme(self) -> bool:
        """`Highest sale: $5` is a maximum. `North had the highest sales, $5` is North's total."""
        own = self.frame.own
        if own.figure is None or not own.before(own.figure).has("top", "bottom"):
            return False
        if own.has("single") and not own.has("total"):
            return True
        has_a_period = any(period.unit is not TimeUnit.YEAR for period in self.scope.periods)
        return not (self.scope.members or has_a_period or own.has("date"))

    def _extremes(self, measure: Measure) -> Iterator[Option[Quantity]]:
        own = self.frame.own
        extreme: Statistic = "min" if own.has("bottom") else "max"
        names_a_group = self.per is None and own.has("dimension", "column", *COUNTED)
        is_plain = not names_a_group and not self.scope.periods
        yield from self._of(extreme, measure, Fit.PLAIN if is_plain else Fit.PLAUSIBLE)
        if self.scope.members:
            yield Option(Quantity(measure), Fit.PLAUSIBLE)
        for noun in own.mentions:
            if key := _key_of(noun, self.dataset):
                yield Option(Quantity(measure, extreme, key), Fit.PLAUSIBLE)

    def _unstated(self, measure: Measure) -> Iterator[Option[Quantity]]:
        """Revenue is added up. A rating, or a monthly figure, may as well be a mean."""
        adds_up = self.words.has("total") or (measure.name != "sum" and self.per is None)
        yield Option(Quantity(measure), Fit.PLAIN if adds_up else Fit.PLAUSIBLE)
        yield from self._of("mean", measure, Fit.STRAINED if adds_up else Fit.PLAUSIBLE)
        sentence = self.frame.sentence
        if sum(self.frame.titles[:1], sentence).has("top", "bottom", "single"):
            extreme: Statistic = "min" if sentence.has("bottom") else "max"
            fit = Fit.PLAUSIBLE if sentence.has("single") else Fit.STRAINED
            yield from self._of(extreme, measure, fit)


def _statistic_words(frame: Frame) -> Clause:
    """The figure's own words, unless they leave the statistic to those that name the measure."""
    own = frame.own
    if own.has(*_STATISTICS) or own.measures or (own.has("top", "bottom") and not own.subjects):
        return own
    for clause in (*frame.earlier, *frame.titles[:1]):
        if clause.has(*_STATISTICS) or clause.measures:
            return own + clause.without("member", "date", "figure", "top", "bottom")
    return own


def _per(words: Clause, scope: Scope, dataset: Dataset) -> Key | None:
    """The month of "per month" or "monthly", unless the figure is about one month."""
    keys: list[Key] = [unit for cue, unit in _EVERY.items() if words.has(cue)]
    for per in words.all("per", "each"):
        for noun in nouns_after(words, per)[-1:]:
            if key := _key_of(noun, dataset):
                keys.append(key)
            elif not noun.is_a("units", "sales", *COUNTED):
                raise NotUnderstood(f"the data has no column for {noun.text!r}")
    fixed = {*scope.labels, *(period.unit for period in scope.periods)}
    return next((key for key in keys if key not in fixed), None)


def _key_of(noun: Mention, dataset: Dataset) -> Key | None:
    for unit in TimeUnit:
        if noun.is_a(unit.value):
            return unit
    for cue, role in _ROLE_OF_NOUN.items():
        if noun.is_a(cue):
            return dataset.roles[role].name if role in dataset.roles else None
    if noun.column and (noun.names_a_key or not noun.holds_numbers):
        return noun.column.name
    return None
