"""The phrases of `phrases.toml`."""

import tomllib
from functools import cache
from pathlib import Path

from agentlab.language import Language


def phrase(name: str, lang: Language, **values: str) -> str:
    english, french = _phrases()[name]
    return (french if lang == "fr" else english).format(**values)


@cache
def _phrases() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
