"""What the report says about the reading. Notes name columns and amounts, never a cell."""

import tomllib
from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from agentlab.analyst.sales import Note
from agentlab.config import Language
from agentlab.figures.formatting import format_money, format_number

Value = str | int | Decimal | None
_MOST_LISTED = 20


def listed(names: Iterable[str]) -> str:
    """For an error's message."""
    quoted = [repr(name) for name in names]
    return ", ".join(quoted[:_MOST_LISTED] + ["..."] * (len(quoted) > _MOST_LISTED)) or "none"


class Notes:
    """Kept as keys of `notes.toml` until the currency is known."""

    def __init__(self) -> None:
        self._entries: list[tuple[tuple[str, ...], dict[str, Value]]] = []

    def add(self, *keys: str, **values: Value) -> None:
        """Several keys make one note. An int is a count, and a Decimal is money."""
        if (keys, values) not in self._entries:
            self._entries.append((keys, values))

    def forget(self, *keys: str) -> None:
        self._entries = [entry for entry in self._entries if entry[0][0] not in keys]

    def written(self, currency: str | None) -> tuple[Note, ...]:
        """In the order of the catalogue."""
        order = list(_catalogue())
        return tuple(
            Note(*(_sentence(keys, values, currency, lang) for lang in ("fr", "en")))
            for keys, values in sorted(self._entries, key=lambda entry: order.index(entry[0][0]))
        )

    def warnings(self) -> tuple[Note, ...]:
        entries = (_catalogue()[keys[0]] for keys, _ in self._entries)
        return tuple(Note(**entry["warning"]) for entry in entries if "warning" in entry)


def _sentence(
    keys: tuple[str, ...], values: dict[str, Value], currency: str | None, lang: Language
) -> str:
    def shown(value: Value) -> str:
        if isinstance(value, Decimal):
            return format_money(value, currency, lang)
        return format_number(value, lang) if isinstance(value, int) else str(value)

    template = " ".join(_catalogue()[key][lang] for key in keys)
    return template.format_map({name: shown(value) for name, value in values.items()})


@cache
def _catalogue() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
