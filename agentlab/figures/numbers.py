"""The numbers of a French or English text, with their unit and the precision written."""

import re
from dataclasses import dataclass
from decimal import Decimal

from agentlab.figures import currencies
from agentlab.figures.decimals import decimal_marks_of, parse_decimal
from agentlab.language import Language

PERCENT = "%"

_SCALES = {
    3: r"k|thousands?|mille|milliers?",
    5: r"lakhs?|lacs?",
    7: r"crores?|(?-i:Cr)",
    6: r"(?-i:M)|mn|mio|millions?",
    9: r"mds?|mrd|bn|(?-i:B)|billions?|milliards?",
}
_SCALE = "|".join(_SCALES.values())
_NOT_A_WORD = r"(?![^\W\d_]|['’]\w)"
_CODES = "|".join(sorted(currencies.CODES - currencies.CODES_THAT_ARE_WORDS))
_SIGNS = "|".join(map(re.escape, sorted(currencies.SIGNS, key=len, reverse=True)))
_NAMES = "|".join(name.replace(" ", r"\s") for name in sorted(currencies.NAMES, reverse=True))
_CURRENCY = rf"(?-i:{_CODES})|{_SIGNS}|{_NAMES}"
_CURRENCY_BEFORE = rf"(?:(?<!\w)|(?=\W))(?:{_SIGNS})|\b(?-i:{_CODES}|Rs\.?|Rp\.?|RM)"
_OPENS_NEXT_FIGURE = r"(?<=\b20\d\d)\s[€$£A-Z]{1,3}\s\d"  # "In 2025 EUR 300".
_NUMBER = re.compile(
    rf"""
    (?:(?<![\w%€$£)])(?P<sign>[-−–](?=\S)(?<!\d\s.)|[+−]\s?|-(?=\S)))?
    (?:(?P<before>{_CURRENCY_BEFORE})\s?(?P<inner_sign>[-−+])?|(?<!\w)(?<!\d[.,]))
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
    written = _read_digits(match["digits"], lang, bool(match["percent"] or match["scale"]))
    if written is None or written.adjusted() >= _MOST_DIGITS:
        return None
    sign = (match["sign"] or match["inner_sign"] or "").strip()
    scale = _scale(match["scale"]) if match["scale"] else 0
    symbol = match["before"] or match["after"]
    currency = currencies.currency_of(symbol) if symbol else None
    word = _NEXT_WORD.match(match.string, match.end())
    value = written * 10**scale
    return Number(
        start=match.start(),
        end=match.end(),
        digits=match.span("digits"),
        value=value if sign in ("", "+") else -value,
        precision=Decimal(10) ** (scale + int(written.as_tuple().exponent)),
        scale=scale,
        signed=bool(sign),
        currency=currency,
        unit=PERCENT if match["percent"] else currency or (word[1].lower() if word else None),
    )


def _read_digits(digits: str, lang: Language, likely_fraction: bool) -> Decimal | None:
    """None for what is no quantity, such as `3.11.2`."""
    marks = decimal_marks_of(digits)
    if len(marks) < 2:
        return parse_decimal(digits, marks) if marks else None
    if lang == "en" or (likely_fraction and "." in digits):
        return parse_decimal(digits, ".")
    return parse_decimal(digits, ",")


def _scale(suffix: str) -> int:
    suffix = suffix.upper() if len(suffix) == 1 else suffix
    return next(
        power for power, names in _SCALES.items() if re.fullmatch(names, suffix, re.IGNORECASE)
    )
