"""The key figures over the whole file, each with its latest change."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from agentlab.analyst.charts import Tone
from agentlab.analyst.findings.targets import Attainment
from agentlab.analyst.report.parts import Cell, Format, Quantity, Table, Tile
from agentlab.analyst.sentences import Figure, Sentence
from agentlab.analyst.survey import Survey, Values
from agentlab.analyst.timeline import Comparison
from agentlab.analyst.wording import Wording
from agentlab.data.query import (
    AVERAGE_ORDER,
    AVERAGE_PRICE,
    CUSTOMERS,
    DISCOUNTS,
    MARGIN,
    ORDERS,
    PROFIT,
    REFUNDS,
    REVENUE,
    ROWS,
    UNITS,
    WIN_RATE,
    Measure,
)

_FORMATS: dict[Measure, Format] = {
    REVENUE: "money",
    PROFIT: "money",
    MARGIN: "percent",
    WIN_RATE: "percent",
    ORDERS: "number",
    AVERAGE_ORDER: "price",
    CUSTOMERS: "number",
    UNITS: "number",
    AVERAGE_PRICE: "price",
    REFUNDS: "money",
    DISCOUNTS: "money",
}
_BETTER_WHEN_LOWER = (REFUNDS, DISCOUNTS)
_MOST_TILES = 6
# Under this, a change is shown without being called good or bad.
_STEADY = 0.005


@dataclass(frozen=True)
class KeyFigures:
    words: Wording
    overall: Values
    comparison: Comparison | None
    latest: Values
    before: Values

    @classmethod
    def of(cls, survey: Survey, words: Wording) -> "KeyFigures":
        comparison = survey.calendar.headline() if survey.calendar else None
        if comparison is None:
            return cls(words, survey.overall, None, {}, {})
        latest, before = map(survey.values_in, (comparison.period, comparison.base))
        return cls(words, survey.overall, comparison, latest, before)

    def tiles(self, attainment: Attainment | None) -> list[Tile]:
        tiles = list(map(self._tile, self._measures()))
        if attainment and (reached := attainment.overall.attainment) is not None:
            gap = self.words.money(attainment.overall.gap, signed=True)
            name, figure = self.words.plain("label.attainment"), self.words.percent(reached)
            tiles.insert(
                1,
                Tile(
                    name,
                    figure,
                    gap,
                    "good" if reached >= 1 else "bad",
                    self.words.plain("label.gap"),
                ),
            )
        return tiles[:_MOST_TILES]

    def note(self) -> Sentence:
        if self.comparison is None:
            return Sentence()
        period, base = self.comparison.period, self.comparison.base
        words = self.words
        return words("report.changes", period=words.period(period), base=words.reference(base))

    def table(self) -> Table:
        words, comparison = self.words, self.comparison
        headers = [words.plain("label.indicator"), words.plain("label.whole_period")]
        if comparison:
            headers += [words.period(comparison.base), words.period(comparison.period)]
            headers.append(words.plain("label.change", base=words.period(comparison.base)))
        rows = []
        for measure in self._measures():
            row: list[Cell] = [self._name(measure), _cell(measure, self.overall)]
            if comparison:
                row += [_cell(measure, self.before), _cell(measure, self.latest)]
                row.append(self._change(measure))
            rows.append(row)
        return Table(words.plain("section.key_figures"), headers, rows)

    def _measures(self) -> Iterator[Measure]:
        given = [measure for measure in _FORMATS if self.overall.get(measure) is not None]
        yield REVENUE
        for measure in given:
            is_nil = measure in _BETTER_WHEN_LOWER and not self.overall[measure]
            is_no_price = measure == AVERAGE_PRICE and self.words.measure is not None
            if measure != REVENUE and not is_nil and not is_no_price:
                yield measure
        if ORDERS not in given and UNITS not in given:
            yield ROWS

    def _name(self, measure: Measure) -> str:
        return self.words.plain(f"label.{measure.name}")

    def _tile(self, measure: Measure) -> Tile:
        figure = self._figure(measure, self.overall)
        change = self._change(measure)
        if self.comparison is None or self.latest.get(measure) is None:
            return Tile(self._name(measure), figure)
        period = self.comparison.period
        when = self.words.period(period)
        if period.months and not period.unit:
            when = self.words.plain("report.last_months", count=str(period.months))
        latest = self._figure(measure, self.latest)
        tone: Tone = "plain"
        if change and abs(float(change.value)) >= _STEADY:
            is_better = (change.value < 0) == (measure in _BETTER_WHEN_LOWER)
            tone = "good" if is_better else "bad"
        written = change.written(self.words) if change else None
        return Tile(self._name(measure), figure, written, tone, when, latest)

    def _figure(self, measure: Measure, values: Values) -> Figure:
        cell = _cell(measure, values) or Quantity(0, "money")
        if cell.format in ("money", "price"):
            return self.words.money(cell.value)
        return cell.written(self.words)

    def _change(self, measure: Measure) -> Quantity | None:
        now, was = self.latest.get(measure), self.before.get(measure)
        if now is None or was is None:
            return None
        if _FORMATS.get(measure) == "percent":
            return Quantity((now - was) / 100, "points")
        return Quantity(now / was - 1, "growth") if was > 0 and now >= 0 else None


def _cell(measure: Measure, values: Values) -> Quantity | None:
    value: Decimal | None = values.get(measure)
    if value is None:
        return None
    written_as = _FORMATS.get(measure, "number")
    return Quantity(value / 100 if written_as == "percent" else value, written_as)
