"""Text compared as a reader would: whatever its case, accents and spacing."""

import re
import unicodedata

from agentlab.language import Language

_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b]")
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("’‘ʼ", "'")
    | dict.fromkeys("“”«»", '"')
    | dict.fromkeys("‐‑–—−", "-")
    | {"œ": "oe", "æ": "ae"}
)
_NAME = re.compile(r"(?<=\w )[A-ZÀ-Ý][a-z]*[à-ÿ]\w*")
_FRENCH = re.compile(
    r"\b(?:le|la|les|des?|du|une?|et|en|aux?|sur|dans|pour|par|avec|soit|ont|sont|que|qui|ca"
    r"|quel(?:le)?s?|combien|^comment|pourquoi|quand|quoi|il|nous|faut|entre"
    r"|chiffre|ventes|mois)\b|\b[ld]['’]|[éèàê]|\d,\d\d?(?!\d)|\d\s[%€]"
)
_ENGLISH = re.compile(
    r"\b(?:the|of|in|and|to|for|with|was|were|is|are|by|at|from|than|over|its|up|down|sold"
    r"|what|which|who|whom|whose|when|where|why|how|do|does|did|can|should|must|will|has|have"
    r"|we|our|it|this|that|or|between|about|compare"
    r"|revenue|sales|share|units|month|year)\b|\d\.\d\d?(?!\d)|[$€£]\d|\d,\d{3}(?!\d)"
)


def fold(text: str) -> str:
    """Lower case, with no accent, plain quotes and dashes, and single spaces."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
        text = text.translate(_TYPOGRAPHY)
    return " ".join(text.lower().split())


def detect_language(text: str, default: Language = "fr") -> Language:
    """By common words and the way numbers are written."""
    sample = _NAME.sub("", text[:20_000]).lower()
    french, english = len(_FRENCH.findall(sample)), len(_ENGLISH.findall(sample))
    return default if french == english else "fr" if french > english else "en"
