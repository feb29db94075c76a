"""The phrases of `phrases.toml` and the figures in them, in one language."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path

from babel.lists import format_list

from agentlab.analyst.report.periods import AnyPeriod, NamedPeriod, Period
from agentlab.config import Language
from agentlab.figures.escaping import escape, one_line
from agentlab.figures.formatting import format_money, format_month, format_number, format_percent


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def fenced(lines: Iterable[str], language: str) -> str:
    """Lines quoted as they are. The checker leaves them alone."""
    text = "\n".join(map(one_line, lines))
    fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", text)])))
    return f"{fence}{language}\n{text}\n{fence}"


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Labels on the left, figures on the right."""
    rule = ["---", *["---:"] * (len(headers) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headers, rule, *rows))


@dataclass(frozen=True)
class Wording:
    lang: Language
    currency: str | None = None
    decimals: int = 0
    measure: str | None = None
    """The column added up, when it is not revenue and must go by its own name."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """What to call each header in a sentence."""

    def __call__(self, phrase: str, **values: str) -> str:
        """A phrase as Markdown, in which the values are plain text."""
        return self._fill(phrase, values, escape)

    def plain(self, phrase: str, **values: str) -> str:
        """A phrase that is not Markdown: a chart's title, or a value for another phrase."""
        return self._fill(phrase, values, str)

    def column(self, header: str) -> str:
        return self.columns.get(header, header)

    def column_title(self, header: str) -> str:
        return escape(_capitalised(self.column(header)))

    def money(self, amount: Decimal, *, signed: bool = False) -> str:
        return format_money(amount, self.currency, self.lang, self.decimals, signed=signed)

    def number(self, value: Decimal | int) -> str:
        return format_number(value, self.lang, 2 if value % 1 else 0)

    def percent(self, ratio: Decimal, *, signed: bool = False) -> str:
        return format_percent(ratio, self.lang, signed=signed)

    def month(self, month: str) -> str:
        return format_month(month, self.lang)

    def month_name(self, month: str) -> str:
        return self.month(month).split()[0]

    def period(self, period: AnyPeriod) -> str:
        if isinstance(period, NamedPeriod):
            return period.label
        first, last = period.months[0], period.months[-1]
        if period == Period(period.year):
            return str(period.year)
        if first == last:
            return self.month(first)
        return f"{self.month_name(first)}–{self.month(last)}"

    def periods(self, period: AnyPeriod) -> dict[str, str]:
        return {"period": self.period(period), "earlier": self.period(period.year_before)}

    def enumeration(self, items: Iterable[str]) -> str:
        return format_list(list(items), locale=self.lang)

    def _fill(self, phrase: str, values: dict[str, str], quoted: Callable[[str], str]) -> str:
        subject = _phrases()["revenue" if self.measure is None else "named_measure"][self.lang]
        measure = subject.format(header=self.measure)
        values |= {"measure": measure, "Measure": _capitalised(measure)}
        if "column" in values:
            column = self.column(values["column"])
            values |= {"column": column, "Column": _capitalised(column)}
        filled = {name: quoted(text) for name, text in values.items()}
        return _phrases()[phrase][self.lang].format_map(filled)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


@cache
def _phrases() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
