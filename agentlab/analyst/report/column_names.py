"""Headers as a sentence would say them: `point_de_vente_id` is "point de vente", or "store"."""

import re
from collections.abc import Sequence

from agentlab.config import Language
from agentlab.figures.text import fold

# Only nouns that the figure checker knows in both languages.
_NOUNS = (
    ("région", "region"),
    ("catégorie", "category"),
    ("produit", "product"),
    ("pays", "country"),
    ("ville", "city"),
    ("magasin", "store"),
    ("point de vente", "store"),
    ("agence", "branch"),
    ("client", "customer"),
    ("canal", "channel"),
    ("vendeur", "salesperson"),
)
_ACCENTED = (
    "année activité catégorie département désignation entrepôt équipe libellé modèle référence "
    "région société"
)
_ACCENTS = {fold(word): word for word in _ACCENTED.split()}
_KEY_WORDS = ("id", "code", "name", "nom")


def column_names(headers: Sequence[str], lang: Language) -> dict[str, str]:
    """A header is shortened or translated only if no other could then be meant."""
    spelt = {header: _spelt(header, lang) for header in headers}
    nouns = {header: _noun(text, lang) for header, text in spelt.items()}

    def is_clear(header: str) -> bool:
        others = (f" {fold(spelt[h])} {fold(nouns[h])} " for h in headers if h != header)
        return not any(f" {fold(nouns[header])} " in other for other in others)

    return {header: nouns[header] if is_clear(header) else spelt[header] for header in headers}


def _spelt(header: str, lang: Language) -> str:
    """In lower case, but for acronyms."""
    words = [word for word in re.split(r"[_\s]+", header) if word] or [header]
    words = [w.lower() if w.istitle() or (w.isupper() and len(w) > 4) else w for w in words]
    return " ".join(_ACCENTS.get(word, word) if lang == "fr" else word for word in words)


def _noun(text: str, lang: Language) -> str:
    bare = " ".join(word for word in fold(text).split() if word not in _KEY_WORDS)
    pairs = [pair for pair in _NOUNS if bare in map(fold, pair)]
    return pairs[0][lang == "en"] if pairs else text
