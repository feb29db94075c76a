"""Figures written for a reader. `numbers.find_numbers` reads back all of them."""

from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from babel import dates, numbers

from agentlab.figures.currencies import PRINTED_SIGNS
from agentlab.language import Language

_LOCALES: dict[Language, str] = {"fr": "fr", "en": "en_GB"}


def rounded(value: Decimal | float, decimals: int) -> Decimal:
    """Halves go up, as people and spreadsheets round; a zero loses its sign."""
    whole = Decimal(str(value)).scaleb(decimals).to_integral_value(ROUND_HALF_UP)
    return (whole + 0).scaleb(-decimals)


def format_number(
    value: Decimal | float, lang: Language, decimals: int = 0, *, signed: bool = False
) -> str:
    shown = rounded(value, decimals)
    pattern = "#,##0." + "0" * decimals if decimals else "#,##0"
    sign = "+" if signed and shown > 0 else ""
    return sign + numbers.format_decimal(shown, pattern, locale=_LOCALES[lang])


def format_money(
    value: Decimal | float,
    currency: str | None,
    lang: Language,
    decimals: int | None = None,
    *,
    signed: bool = False,
) -> str:
    """With cents only where there are some, unless `decimals` says otherwise."""
    if decimals is None:
        decimals = 2 if rounded(value, 2) % 1 else 0
    figure = format_number(value, lang, decimals, signed=signed)
    if currency is None:
        return figure
    if lang == "en" and currency in PRINTED_SIGNS:
        digits = figure.lstrip("+-")
        return figure.removesuffix(digits) + PRINTED_SIGNS[currency] + digits
    return f"{figure}\u00a0{PRINTED_SIGNS.get(currency, currency)}"


def format_percent(
    ratio: Decimal | float, lang: Language, decimals: int = 1, *, signed: bool = False
) -> str:
    figure = format_number(Decimal(str(ratio)) * 100, lang, decimals, signed=signed)
    return figure + ("\u00a0%" if lang == "fr" else "%")


def format_month(month: str, lang: Language, *, short: bool = False) -> str:
    """`2025-01` as `janvier 2025`, or `janv. 2025` when short."""
    first_day = date.fromisoformat(f"{month}-01")
    return dates.format_date(first_day, "MMM y" if short else "MMMM y", locale=_LOCALES[lang])


def format_day(day: str, lang: Language) -> str:
    """`2025-01-31` as `31 janvier 2025`."""
    written = dates.format_date(date.fromisoformat(day), "long", locale=_LOCALES[lang])
    return f"1er{written[1:]}" if lang == "fr" and day.endswith("-01") else written
