"""The sentences of `phrases.toml`, in both languages."""

import tomllib
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from agentlab.data.dataset import Note
from agentlab.figures.formatting import format_money, format_number
from agentlab.language import Language

Value = str | int | Decimal | Note
"""An int is a count, and a Decimal is money."""


@cache
def _catalogue() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))


def phrase(section: str, key: str, currency: str | None = None, **values: Value) -> Note:
    """A key that the catalogue lacks is a user's own words, and stands as it is."""
    entry = _catalogue()[section].get(key)
    if entry is None:
        return Note(key, key)

    def shown(value: Value, lang: Language) -> str:
        if isinstance(value, Decimal):
            return format_money(value, currency, lang)
        if isinstance(value, Note):
            return value.fr if lang == "fr" else value.en
        return format_number(value, lang) if isinstance(value, int) else value

    def sentence(lang: Language) -> str:
        return str(entry[lang].format_map({name: shown(v, lang) for name, v in values.items()}))

    return Note(sentence("fr"), sentence("en"))


@dataclass
class Remarks:
    notes: list[Note] = field(default_factory=list)
    warnings: list[Note] = field(default_factory=list)

    def add(self, key: str, currency: str | None = None, **values: Value) -> None:
        self.notes.append(phrase("note", key, currency, **values))
        if warning := _catalogue()["note"][key].get("warning"):
            self.warnings.append(Note(**warning))

    def __add__(self, other: "Remarks") -> "Remarks":
        return Remarks(
            list(dict.fromkeys(self.notes + other.notes)),
            list(dict.fromkeys(self.warnings + other.warnings)),
        )
