"""Whether a column's labels may name a person. In doubt, they do."""

import re
from collections.abc import Collection

from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.words import mentions, words
from agentlab.figures.text import fold

CONTACT_PATTERN = "|".join(
    (
        r"[^ @]@[^ @]+[.][a-z]|https?://",
        r"[+][0-9][0-9 ().-]{8,}|(^|[^0-9a-z-])0[0-9]([ .-]?[0-9]{2}){4}($|[^0-9])",
        r"[0-9]{3}[)]?[ .-][0-9]{3}[ .-][0-9]{4}($|[^0-9])",
        r"[0-9]( bis| ter|[a-z]*),? "
        r"(rue|avenue|av|bd|boulevard|chemin|impasse|all[eé]e|place|quai|route|cours)[ .]",
        r"[0-9] [a-z0-9 .']+ (street|st|avenue|ave|road|rd|lane|ln|blvd|boulevard|court)([ .,]|$)",
        r"(^|, )[0-9]+[a-z]?,? [a-z .']+ (drive|dr|way|close|place|terrace|square|highway)(,|$)",
        r"(^|, )(rue|avenue|chemin|impasse|calle|via) [^0-9]+ [0-9]|(strasse|straße|str[.]) [0-9]",
        r"(^|, )(p[.]?o[.]? box|apt[.]?|apartment|flat) [0-9]",
    )
)
"""An e-mail or web address, a phone number or a street address, in lower case."""
_CODE = re.compile(r"[A-Za-z]{0,6}[ _#-]?[0-9]{1,5}|(?i:[a-z]|yes|no|oui|non|true|false)")
_MOST_CODES = 50
_LONGEST_LABEL_WORDS = 20
_HARMLESS = (v.PLACE, v.PRODUCT, v.RANGE, v.TRAIT, v.YEAR, v.MONTH, v.DATE, v.OTHER_TIME)
_NEUTRAL = (v.IDENTIFIER, v.DOCUMENT, v.LINE, v.NAME, v.QUALIFIER, v.CUSTOMER)
_GIVEN_NAMES = frozenset(
    "mr mrs ms miss dr m mme mlle monsieur madame adam ahmed alain alex alexandre alice amy ana "  # noqa: SIM905
    "andrew anna anne anthony antoine barbara ben bernard bob brian bruno camille carlos carol "
    "caroline catherine celine charles chloe chris christine christophe claire daniel david "
    "dominique elizabeth emilie emily emma eric fatima francois francoise frederic george "
    "guillaume helen helene henri hugo isabelle jacques james jane jason jean jeanne jennifer "
    "jessica john jose joseph juan julia julie julien karen karim kevin laura laurent lea linda "
    "lisa louis luc lucas lucie manon marc maria marie mark martin martine mary mathieu matthew "
    "michael michel mike mohamed nancy nathalie nicolas olivia olivier pascal patricia patrick "
    "paul peter philippe pierre priya richard robert sandra sandrine sarah sebastien sophie "
    "stephane stephanie steven susan sylvie thierry thomas tom valerie vincent william".split()
)


def is_personal(header: str, labels: Collection[str]) -> bool:
    """Personal unless both the header and the labels show otherwise."""
    if header in v.PERSON or header in v.PROSE:
        return True
    if header in v.CUSTOMER and (header not in v.CUSTOMER_TRAIT or header in v.NAME):
        return True
    if any(len(label.split()) > _LONGEST_LABEL_WORDS for label in labels):
        return True
    if re.search(CONTACT_PATTERN, "\n".join(labels).lower(), re.MULTILINE):
        return True
    if 4 * sum(map(_is_name, labels)) > len(labels):
        return True
    if not mentions(header, v.PLACE, v.PRODUCT, v.RANGE) and _are_full_names(labels):
        return True
    codes = len(labels) <= _MOST_CODES and all(map(_CODE.fullmatch, labels))
    return not codes and not _is_harmless(header)


def _is_harmless(header: str) -> bool:
    """Its head word or all its words are: "Dealer region" names nobody, and "Region VP" does."""
    head = re.split(r"(?i)[ _](?:de |du |des |d['’]|of )", header)[0]
    if " ".join(words(head)[-1:]) in v.CUSTOMER_TRAIT:
        return True
    rest = header
    for terms in (*_HARMLESS, *_NEUTRAL):
        rest = terms.removed_from(rest)
    return any(header in terms for terms in _HARMLESS) and not re.search(r"[^\d\s]", rest)


def _are_full_names(labels: Collection[str]) -> bool:
    """Whatever the given names. "First Class" and "Second Class" share a word, as few people do."""
    split = [label.split() for label in labels]
    shaped = all(len(parts) in (2, 3) and all(map(str.istitle, parts)) for parts in split)
    return shaped and len({parts[-1] for parts in split}) > max(1, 0.7 * len(labels))


def _is_name(label: str) -> bool:
    parts = re.findall(r"[^\W\d_]+", fold(label))
    if not 0 < len(parts) < 5 or parts[0] in ("saint", "st", "sainte", "san") or parts == ["m"]:
        return False
    return parts[0] in _GIVEN_NAMES or (len(parts[-1]) > 2 and parts[-1] in _GIVEN_NAMES)
