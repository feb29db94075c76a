"""The numbers of a French or English text, with their unit and the precision written."""

import re
from dataclasses import dataclass
from decimal import Decimal

from agentlab.config import Language

PERCENT = "%"

_CURRENCIES = {
    "EUR": r"€|euros?",
    "USD": r"US\$|\$\s?US|\$|dollars?",
    "GBP": r"£GB|£|pounds?(?:\ssterling)?|livres?\ssterling",
    "JPY": r"¥|yens?",
    "INR": r"₹|rupees?|roupies?",
}
# Upper case only, and not the codes that are also words, such as ALL, TOP or TRY before a figure.
_CODES = (
    "EUR|USD|GBP|JPY|INR|CHF|CAD|AUD|NZD|CNY|HKD|SGD|KRW|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|BRL|MXN"
    "|ARS|CLP|COP|ZAR|NGN|KES|EGP|MAD|DZD|TND|XOF|XAF|XPF|AED|SAR|ILS|THB|IDR|MYR|VND|PKR|BDT"
)
_SCALES = {
    3: r"k|thousands?|mille|milliers?",
    6: r"(?-i:M)|mn|mio|millions?",
    9: r"mds?|mrd|bn|(?-i:B)|billions?|milliards?",
}
_SCALE = "|".join(_SCALES.values())
_NOT_A_WORD = r"(?![^\W\d_]|['’]\w)"
_CURRENCY = "|".join([f"(?-i:{_CODES})", *_CURRENCIES.values()])
_OPENS_NEXT_FIGURE = r"(?<=\b20\d\d)\s[€$£A-Z]{1,3}\s\d"  # "In 2025 EUR 300".
_NUMBER = re.compile(
    rf"""
    (?:(?<![\w%€$£)])(?P<sign>[-−–](?=\S)(?<!\d\s.)|[+−]\s?|-(?=\S)))?
    (?:(?P<before>US\$|[€$£¥₹]|\b(?-i:{_CODES}))\s?(?P<inner_sign>[-−+])?|(?<!\w)(?<!\d[.,]))
    (?P<digits>
        [1-9]\d{{0,2}}(?:[ \u00a0\u202f\u2009'’]\d{{3}}(?!\d))+(?:[.,]\d+)?
      | \d+(?:[.,]\d+)*
    )
    (?:\s?(?P<scale>{_SCALE}|(?(before)[mb]|m(?=€)))
       (?:{_NOT_A_WORD}|(?=EUR|USD)))?
    (?:\s?(?P<percent>%|(?:percent|per\ cent|pour\ ?cent){_NOT_A_WORD})
      |(?(before)(?!))(?!{_OPENS_NEXT_FIGURE})
       \s?(?:d['’]|de\ |of\ )?(?P<after>{_CURRENCY})(?!\d){_NOT_A_WORD})?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LONE_UNIT = re.compile(
    rf"(?<!\w)(?:({_SCALE})\s?(?:d['’]|de |of )?)?(%|{_CURRENCY})?\s?({_SCALE}|m|'?000)?s?(?!\w)",
    re.IGNORECASE,
)
_SUFFIXES = {"m": "M", "000": "k", "'000": "k"}
_NEXT_WORD = re.compile(r"\s?([^\W\d_]+|×)")
_MOST_DIGITS = 24


@dataclass(frozen=True, slots=True)
class Number:
    start: int
    end: int
    """The span holds the sign, the scale and a currency or percent sign, but no other unit."""
    digits: tuple[int, int]
    """The span of the digits alone."""
    value: Decimal
    """Signed and scaled: `-1,5 k€` is -1500, and `12 %` is 12."""
    precision: Decimal
    """What the last digit written is worth: 100 in `1,5 k€`."""
    scale: int
    """The power of ten that a suffix such as `k` stands for."""
    signed: bool
    currency: str | None
    unit: str | None
    """The currency's ISO code, `PERCENT`, or else the next word in lower case, such as `ms`."""

    @property
    def is_percent(self) -> bool:
        return self.unit == PERCENT

    @property
    def is_bare(self) -> bool:
        """Neither money nor a percentage."""
        return self.currency is None and not self.is_percent

    def agrees_with(self, truth: Decimal, *, hedged: bool = False) -> bool:
        """Whether this is the truth rounded; after a hedge, trailing zeros are rounding too."""
        precision = self.precision
        if hedged and self.value and not self.value % (precision * 10):
            precision = Decimal(1).scaleb(int(self.value.normalize().as_tuple().exponent))
        return abs(self.value - truth) * 2 <= precision


def find_numbers(text: str, lang: Language) -> list[Number]:
    """Every number in digits, years included. The language only settles `1,234`."""
    found = (_read(match, lang) for match in _NUMBER.finditer(text))
    return [number for number in found if number is not None]


def stated_unit(label: str) -> Number | None:
    """One of the unit that a header such as `CA (k€)` or `Sales, $ millions` gives its cells."""
    for scale, symbol, suffix in _LONE_UNIT.findall(label):
        if symbol or len(scale) > 1:
            return find_numbers(
                f"1 {_SUFFIXES.get(suffix, scale or suffix)} {symbol}".replace("  ", " "), "en"
            )[0]
    return None


def _read(match: re.Match[str], lang: Language) -> Number | None:
    fractional = bool(match["percent"] or match["scale"])
    plain = _plain_digits(match["digits"], lang, fractional)
    if plain is None or len(plain.lstrip("0")) > _MOST_DIGITS:
        return None
    sign = (match["sign"] or match["inner_sign"] or "").strip()
    scale = _scale(match["scale"]) if match["scale"] else 0
    symbol = match["before"] or match["after"]
    currency = _currency(symbol) if symbol else None
    word = _NEXT_WORD.match(match.string, match.end())
    value = Decimal(plain) * 10**scale
    return Number(
        start=match.start(),
        end=match.end(),
        digits=match.span("digits"),
        value=value if sign in ("", "+") else -value,
        precision=Decimal(10) ** (scale - len(plain.partition(".")[2])),
        scale=scale,
        signed=bool(sign),
        currency=currency,
        unit=PERCENT if match["percent"] else currency or (word[1].lower() if word else None),
    )


def _plain_digits(written: str, lang: Language, fractional: bool) -> str | None:
    """`1 234,5` as `1234.5`; None for what is no quantity, such as `3.11.2`."""
    marks = re.findall("[.,]", written)
    groups = re.split("[.,]", re.sub(r"[^\d.,]", "", written))
    if not marks:
        return groups[0]
    if len(marks) > 1:
        has_decimals = marks[-1] != marks[0]
    elif len(groups[0]) > 3 or len(groups[1]) != 3 or groups[0].startswith("0"):
        has_decimals = True
    else:
        has_decimals = marks[0] == ("," if lang == "fr" else ".") or (fractional and lang == "fr")
    whole = groups[:-1] if has_decimals else groups
    if len(whole) > 1 and (len(whole[-1]) != 3 or len(set(marks[: len(whole) - 1])) > 1):
        return None
    return "".join(whole) + (f".{groups[-1]}" if has_decimals else "")


def _scale(suffix: str) -> int:
    suffix = suffix.upper() if len(suffix) == 1 else suffix
    return next(power for power, names in _SCALES.items() if _is(names, suffix))


def _currency(symbol: str) -> str:
    return next((code for code, names in _CURRENCIES.items() if _is(names, symbol)), symbol)


def _is(names: str, written: str) -> bool:
    return re.fullmatch(names, written, re.IGNORECASE) is not None
