"""The configurations of a bench: every combination of the values given to its variables."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from agentlab.config import ROLES, Role, Settings, by_role, load_settings
from agentlab.errors import UserError
from agentlab.model.choice import run_config
from agentlab.runs.events import Record, RunConfig

MOST_CONFIGURATIONS = 64
REFERENCE = {"impl": "main,adk", "parallel": "4,1"}
_BY_ROLE = ("model", "thinking")

Values = str | int | Sequence[str | int] | None
"""As on the command line: a comma-separated list, or several."""


class Configuration(Record):
    name: str
    config: RunConfig


@dataclass(frozen=True)
class _Axis:
    variable: str
    role: str | None
    """A role or `all`, for the variables that have one."""
    values: list[str]

    @property
    def names_it(self) -> bool:
        return len(self.values) > 1 or self.variable in REFERENCE

    def word(self, value: str) -> str:
        if self.variable == "parallel":
            several = len(set(self.values) - {"1"}) > 1
            return "sequentiel" if value == "1" else "parallele" + f"-{value}" * several
        if self.variable == "prefetch":
            return f"prefetch-{value}"
        return f"{self.role}-{value}" if self.role else value


class Matrix:
    """A variable that is not given keeps its setting. With none, the reference four."""

    def __init__(self, settings: Settings, variables: Mapping[str, Values]) -> None:
        given = {name: values for name, values in variables.items() if values not in (None, [], ())}
        self._axes = [
            axis for name, values in (given or REFERENCE).items() for axis in _axes(name, values)
        ]
        count = math.prod(len(axis.values) for axis in self._axes)
        if count > MOST_CONFIGURATIONS:
            raise UserError(
                f"These variables make {count:,} configurations.",
                hint=f"A bench takes {MOST_CONFIGURATIONS} at most: vary fewer things at a time.",
            )
        self._points = [
            (self._name(values, settings), self._settings(values, settings))
            for values in product(*(axis.values for axis in self._axes))
        ]

    def configurations(self, roles: Sequence[Role]) -> list[Configuration]:
        for axis in self._axes:
            if len(axis.values) > 1 and axis.role not in (None, "all", *roles):
                raise UserError(
                    f"--{axis.variable} varies the {axis.role}, which these cases never call.",
                    hint=f"Vary one of {', '.join(roles)}, or all.",
                )
        found: dict[str, Configuration] = {}
        for name, settings in self._points:
            config = run_config(settings, roles)
            if twin := next((other for other in found.values() if other.config == config), None):
                raise UserError(
                    f"{twin.name} and {name} are the same configuration.",
                    hint="Give each variable values that differ.",
                )
            # Folder names: two that differ only by case are one on some systems.
            unique = f"{name}-{len(found) + 1}" if name.lower() in found else name
            found[unique.lower()] = Configuration(name=unique, config=config)
        return list(found.values())

    def _name(self, values: Sequence[str], settings: Settings) -> str:
        words = [axis.word(v) for axis, v in zip(self._axes, values, strict=True) if axis.names_it]
        name = "-".join(words).replace("simulator:", "") or settings.impl
        return re.sub(r"[^\w.+-]+", "_", name).strip(".")[:120]

    def _settings(self, values: Sequence[str], settings: Settings) -> Settings:
        flags: dict[str, Any] = settings.model_dump()
        for axis, value in zip(self._axes, values, strict=True):
            if axis.role:
                flags[axis.variable] |= by_role(f"--{axis.variable}", [f"{axis.role}={value}"])
            else:
                flags[axis.variable] = value
        return load_settings(**flags)


def _axes(variable: str, given: Values) -> list[_Axis]:
    lists = [given] if isinstance(given, str | int) else given or ()
    items = [item.strip() for text in lists for item in str(text).split(",") if item.strip()]
    if not items:
        raise UserError(f"--{variable} has no value.", hint="Give it a comma-separated list.")
    if variable != "model":
        items = [item.lower() for item in items]
    if variable not in _BY_ROLE:
        return [_Axis(variable, None, list(dict.fromkeys(items)))]
    values = _by_role(variable, items)
    # `all` goes first, so that a role named beside it wins.
    return [_Axis(variable, role, values[role]) for role in ("all", *ROLES) if role in values]


def _by_role(variable: str, items: Iterable[str]) -> dict[str, list[str]]:
    """A value with no role belongs to the last role named: `writer=a,b`."""
    values: dict[str, list[str]] = {}
    role = ""
    for item in items:
        assignment = item if "=" in item or not role else f"{role}={item}"
        value, *_ = by_role(f"--{variable}", [assignment]).values()
        role = assignment.partition("=")[0].strip().lower()
        if value not in values.setdefault(role, []):
            values[role].append(value)
    return values
