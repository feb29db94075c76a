"""What a report says about the shape of the file. Notes name columns and amounts, never a cell."""

import tomllib
from decimal import Decimal
from functools import cache
from pathlib import Path

from agentlab.data.dataset import Note
from agentlab.figures.formatting import format_money, format_number
from agentlab.language import Language


def note(key: str, **values: str | int | Decimal) -> Note:
    """An entry of `notes.toml`. An int is a count, and a Decimal is money."""

    def sentence(lang: Language) -> str:
        shown = {name: _shown(value, lang) for name, value in values.items()}
        return _catalogue()[key][lang].format_map(shown)

    return Note(fr=sentence("fr"), en=sentence("en"))


def _shown(value: str | int | Decimal, lang: Language) -> str:
    if isinstance(value, Decimal):
        return format_money(value, None, lang)
    return format_number(value, lang) if isinstance(value, int) else value


@cache
def _catalogue() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
