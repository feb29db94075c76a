"""Recipes for the exports of the systems that small firms use, one TOML file for each export."""

from collections.abc import Iterable
from pathlib import Path

from agentlab.hookspecs import hookimpl


@hookimpl
def agentlab_recipes() -> Iterable[Path]:
    return sorted(Path(__file__).parent.glob("*.toml"))
