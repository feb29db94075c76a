"""Currencies as files and prose write them, and their ISO codes."""

SIGNS = {
    "€": "EUR",
    "$": "USD",
    "us$": "USD",
    "us $": "USD",
    "$us": "USD",
    "$ us": "USD",
    "c$": "CAD",
    "ca$": "CAD",
    "$ca": "CAD",
    "a$": "AUD",
    "au$": "AUD",
    "nz$": "NZD",
    "hk$": "HKD",
    "s$": "SGD",
    "mx$": "MXN",
    "r$": "BRL",
    "£": "GBP",
    "£gb": "GBP",
    "¥": "JPY",
    "₹": "INR",
    "₩": "KRW",
    "₽": "RUB",
    "₺": "TRY",
    "₪": "ILS",
    "₱": "PHP",
    "₦": "NGN",
    "₫": "VND",
    "₴": "UAH",
    "৳": "BDT",
    "฿": "THB",
    "zł": "PLN",
    "kč": "CZK",
}
NAMES = {
    "euro": "EUR",
    "euros": "EUR",
    "dollar": "USD",
    "dollars": "USD",
    "pound": "GBP",
    "pounds": "GBP",
    "pound sterling": "GBP",
    "pounds sterling": "GBP",
    "livre sterling": "GBP",
    "livres sterling": "GBP",
    "yen": "JPY",
    "yens": "JPY",
    "rupee": "INR",
    "rupees": "INR",
    "roupie": "INR",
    "roupies": "INR",
    "fcfa": "XOF",
    "f cfa": "XOF",
}
ABBREVIATIONS = {
    "rs": "INR",
    "rs.": "INR",
    "rp": "IDR",
    "rp.": "IDR",
    "rm": "MYR",
    "dh": "MAD",
    "ksh": "KES",
    "lei": "RON",
    # Four countries write this one, so it stays as it is.
    "kr": "kr",
    "kr.": "kr",
}
"""Money in a cell beside an amount, but not surely so in prose."""

_OTHER_CODES = """
    AED ARS BGN CHF CLP CNY COP DKK DZD EGP GHS HUF ISK KWD LKR MMK NOK NPR PEN PKR QAR
    SAR SEK TND TWD TZS UGX UYU XAF XPF ZAR
"""
CODES = frozenset(
    code
    for code in (*SIGNS.values(), *NAMES.values(), *ABBREVIATIONS.values(), *_OTHER_CODES.split())
    if code.isupper()
)
CODES_THAT_ARE_WORDS = frozenset({"TRY", "PEN", "PHP"})
PRINTED_SIGNS = {"EUR": "€", "USD": "$", "GBP": "£"}
"""Reports write every other currency by its code."""

SPELLINGS = SIGNS | NAMES | ABBREVIATIONS
"""In lower case."""


def currency_of(text: str) -> str | None:
    """The code for a sign, a name or a code, in any letter case."""
    written = " ".join(text.split())
    if written.upper() in CODES:
        return written.upper()
    return SPELLINGS.get(written.lower())
