"""The phrases of `phrases/`, and the figures, periods and names in them, in one language."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from babel.lists import format_list

from agentlab.analyst.charts import Tick
from agentlab.analyst.sentences import Figure, Sentence
from agentlab.data.query import Period, TimeUnit
from agentlab.figures.formatting import (
    format_day,
    format_money,
    format_month,
    format_number,
    format_percent,
    rounded,
)
from agentlab.figures.text import fold
from agentlab.language import Language

Number = Decimal | float
Value = str | Figure | Sentence

_PHRASES = Path(__file__).with_name("phrases")
_KEY_WORDS = ("id", "key", "code", "name", "names", "nom", "title", "display", "libelle")
_SCALES = {"fr": ("k", "M", "Md"), "en": ("k", "M", "bn")}
_ELIDED = re.compile(r"\bde (?=avril|août|octobre)")


@dataclass(frozen=True)
class Wording:
    lang: Language
    currency: str | None = None
    measure: str | None = None
    """The column added up, when it is not revenue and must go by its own name."""
    nouns: Mapping[str, str] = field(default_factory=dict)
    """By header, the key in `nouns.toml` of what the column holds."""

    def __call__(self, phrase: str, **values: Value) -> Sentence:
        """`{Name}` in a phrase is the value `name`, with a capital."""
        values["measure"] = self._measure_name()
        parts: list[str | Figure] = []
        for text, name, _, _ in Formatter().parse(self._phrase(phrase)):
            parts.append(text)
            if name:
                value = values[name.lower()]
                inner = list(value.parts) if isinstance(value, Sentence) else [value]
                if name[0].isupper() and inner and isinstance(inner[0], str):
                    inner[0] = capitalised(inner[0])
                parts += inner
        return Sentence(tuple(part for part in parts if part))

    def plain(self, phrase: str, **values: Value) -> str:
        return str(self(phrase, **values))

    def enumeration(self, items: Iterable[str]) -> str:
        return format_list(list(items), locale="fr" if self.lang == "fr" else "en_GB")

    def money(self, amount: Number, *, signed: bool = False) -> Figure:
        """Rounded for reading: no cents from a hundred up, and three digits from a million."""
        if abs(float(amount)) >= 999_999.5:
            return self.short_money(amount, signed=signed)
        decimals = 2 if abs(float(amount)) < 100 and rounded(amount, 2) % 1 else 0
        text = format_money(amount, self.currency, self.lang, decimals, signed=signed)
        return Figure(text, float(amount), "money")

    def exact_money(self, amount: Number, *, signed: bool = False) -> Figure:
        text = format_money(amount, self.currency, self.lang, signed=signed)
        return Figure(text, float(amount), "money")

    def whole_money(self, amount: Number, *, signed: bool = False) -> Figure:
        text = format_money(amount, self.currency, self.lang, 0, signed=signed)
        return Figure(text, float(amount), "money")

    def short_money(self, amount: Number, *, signed: bool = False, trim: bool = False) -> Figure:
        """Three digits, such as `12.3k`. With `trim`, `12.0k` is `12k`, as on an axis."""
        power = sum(abs(float(amount)) >= 0.9995 * 1000**n for n in (1, 2, 3))
        scaled = float(amount) / 1000**power
        decimals = 2 if abs(scaled) < 9.995 else 1 if abs(scaled) < 99.95 else 0
        while (trim or not power) and decimals and not rounded(scaled, decimals) % _unit(decimals):
            decimals -= 1
        if not power:
            decimals = 2 if decimals and not trim else decimals
        text = format_money(scaled, self.currency, self.lang, decimals, signed=signed)
        if power:
            text = self._scaled(text, _SCALES[self.lang][power - 1])
        return Figure(text, float(amount), "money")

    def number(self, value: Number, *, signed: bool = False) -> Figure:
        decimals = 1 if abs(float(value)) < 100 and rounded(value, 1) % 1 else 0
        text = format_number(value, self.lang, decimals, signed=signed)
        return Figure(text, float(value), "number")

    def percent(self, ratio: Number, decimals: int = 1, *, signed: bool = False) -> Figure:
        text = format_percent(ratio, self.lang, decimals, signed=signed)
        return Figure(text, float(ratio), "percent")

    def points(self, gap: Number) -> Figure:
        """The difference between two percentages."""
        number = format_number(100 * gap, self.lang, 1, signed=True)
        return Figure(f"{number}\u00a0pt", float(gap), "percent")

    def growth(self, after: Number, before: Number) -> Figure | None:
        """None from nothing or from a loss, where a rate has no meaning."""
        if before <= 0:
            return None
        rate = float(after) / float(before) - 1
        return self.percent(rate, 0 if abs(rate) >= 1 else 1, signed=True)

    def growth_aside(self, after: Number, before: Number) -> Sentence:
        growth = self.growth(after, before)
        return Sentence((" (", growth, ")")) if growth else Sentence()

    def period(self, period: Period) -> str:
        """As a label: `2025`, `Q4 2025`, `July–December 2025`."""
        return self._period(period, "label")

    def during(self, period: Period) -> str:
        """With its preposition. Beside a change, "from July to December" would name its ends."""
        return self._period(period, "during")

    def span(self, period: Period) -> str:
        """`in 2025`, `from July to December 2025`."""
        is_one_unit = period.unit not in (None, TimeUnit.WEEK)
        return _ELIDED.sub("d'", self._period(period, "during" if is_one_unit else "span"))

    def since(self, step: Period) -> str:
        """From the start of this step: `since March 2025`."""
        if step.months is None:
            return self.plain("period.since_the", period=self.day(step))
        has_article = step.unit is TimeUnit.QUARTER
        return self.plain(f"period.since{'_the' if has_article else ''}", period=self.period(step))

    def reference(self, period: Period) -> str:
        """As what something is compared with: `compared with 2024`."""
        if period.months is None:
            return self.plain("period.reference_days", period=self.period(period))
        has_article = period.unit is TimeUnit.QUARTER
        return self.plain(
            f"period.reference{'_the' if has_article else ''}", period=self.period(period)
        )

    def day(self, period: Period) -> str:
        return format_day(period.first.isoformat(), self.lang)

    def month_name(self, period: Period, *, short: bool = False) -> str:
        return format_month(period.first.isoformat()[:7], self.lang, short=short).split()[0]

    def tick(self, step: Period) -> Tick:
        year = str(step.first.year)
        if step.unit is TimeUnit.YEAR:
            return Tick(year)
        if step.months is None:
            return Tick(str(step.first.day), f"{self.month_name(step, short=True)} {year}")
        if step.months == 1:
            return Tick(self.month_name(step, short=True).rstrip("."), year)
        return Tick(self.period(step).split()[0], year)

    def unit(self, unit: TimeUnit) -> str:
        return self.plain(f"unit.{unit.value}")

    def column(self, header: str) -> str:
        """A header as a sentence would say it: `point_de_vente_id` is "store"."""
        noun = self._noun(header)
        return noun["name"][self.lang] if noun else _spelt(header)

    def member(self, header: str, label: str) -> str:
        """A member as the subject of a sentence: "the North region"."""
        noun = self._noun(header)
        # A code alone would read as a figure: it follows its column's name.
        is_a_code = not any(map(str.isalpha, label))
        if noun is None or (is_a_code and noun_for(header) is None):
            return f"{_spelt(header)} {label}" if is_a_code else f"{label} ({_spelt(header)})"
        if any(word in re.split(r"[\W\d_]+", fold(label)) for word in noun["headers"]):
            return label
        name = str(noun["member"][self.lang]).format(label=label)
        return f"{noun['name'][self.lang]} {label}" if is_a_code and name == label else name

    def _noun(self, header: str) -> dict[str, Any] | None:
        return _nouns()[self.nouns[header]] if header in self.nouns else None

    def _period(self, period: Period, form: str) -> str:
        first, last = period.first, period.last
        if period.unit is TimeUnit.YEAR:
            return self.plain(f"period.year_{form}", year=str(first.year))
        if period.unit is TimeUnit.QUARTER:
            quarter = str((first.month + 2) // 3)
            return self.plain(f"period.quarter_{form}", quarter=quarter, year=str(first.year))
        if period.unit is TimeUnit.DAY:
            return self.plain(f"period.day_{form}", day=self.day(period))
        if period.months is None:
            kind, start, end = "days", self.day(period), self.day(Period(last, last))
        else:
            kind = "months"
            months = (day.isoformat()[:7] for day in (first, last))
            start, end = (format_month(month, self.lang) for month in months)
        if period.months == 1:
            return self.plain(f"period.month_{form}", month=start)
        if first.year == last.year:
            start = start.rsplit(maxsplit=1)[0]
        return self.plain(f"period.{kind}_{form}", first=start, last=end)

    def _scaled(self, money: str, scale: str) -> str:
        digits, symbol = re.split(r"(?<=\d)(?=\D*$)", money)
        if self.lang == "en":
            return f"{digits}{scale}{symbol}"
        symbol = symbol.strip()
        gap = "\u00a0" if len(symbol) > 1 else ""
        return f"{digits}\u00a0{scale}{gap}{symbol}"

    def _measure_name(self) -> str:
        if self.measure is None:
            return self._phrase("measure.revenue")
        return self._phrase("measure.named").format(header=self.measure)

    def _phrase(self, key: str) -> str:
        group, name = key.split(".")
        return str(_phrases(self.lang)[group][name])


def capitalised(text: str) -> str:
    """A label such as `iPhone` or `acme.com` keeps its own spelling."""
    first_word = text.split(" ", 1)[0]
    is_a_word = re.fullmatch(r"[^\W\d_]+(?:['-][^\W\d_]+)*", first_word) and first_word.islower()
    return text[0].upper() + text[1:] if is_a_word or text.startswith("l'") else text


def noun_for(header: str) -> str | None:
    """The key in `nouns.toml` of what this header names."""
    words = re.split(r"[\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)))
    bare = " ".join(word for word in words if word and word not in _KEY_WORDS)
    return next((key for key, noun in _nouns().items() if bare in noun["headers"]), None)


def _unit(decimals: int) -> Decimal:
    """A number that is a multiple of this does not need its last decimal."""
    return Decimal(10) ** (1 - decimals)


def _spelt(header: str) -> str:
    """In lower case, but for acronyms."""
    words = [word for word in re.split(r"[_\s]+", header) if word] or [header]
    return " ".join(w.lower() if w.istitle() or (w.isupper() and len(w) > 4) else w for w in words)


@cache
def _phrases(lang: Language) -> dict[str, Any]:
    text = (_PHRASES / f"{lang}.toml").read_text(encoding="utf-8")
    # French punctuation must not start a line, and no-break spaces are hard to see in a file.
    return tomllib.loads(re.sub(r" (?=[:;?»])|(?<=«) ", "\u00a0", text))


@cache
def _nouns() -> dict[str, Any]:
    return tomllib.loads((_PHRASES / "nouns.toml").read_text(encoding="utf-8"))
