"""The variables of a bench, from the flags that give their values."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from agentlab.config import ROLES, Settings, by_role
from agentlab.errors import UserError

Values = str | int | Sequence[str | int] | None
"""As on the command line: a comma-separated list, or several."""
Assignments = str | Sequence[str] | Mapping[str, Values] | None
"""`NAME=A,B`, several of them, or a mapping from each name to its values."""

BY_ROLE = ("model", "thinking")
_OF_THE_WHOLE_BENCH = ("budget", "token_budget", "output_root")
_IN_ANY_CASE = ("impl", "parallel", "synthesis", "prefetch", "thinking")


@dataclass(frozen=True)
class Variable:
    kind: Literal["setting", "own", "swap", "prompts", "run"]
    """`own` is a variable of the agent's, which means nothing here."""
    name: str
    """For a setting, as in agentlab.toml: `parallel`, `model.writer`. For a swap, the model."""
    values: list[str]

    @property
    def role(self) -> str | None:
        setting, _, role = self.name.partition(".")
        return role if self.kind == "setting" and setting in BY_ROLE else None


def setting_variables(setting: str, given: Values) -> list[Variable]:
    items = listed(f"--{setting}", given)
    if setting in _IN_ANY_CASE:
        items = [item.lower() for item in items]
    if setting not in BY_ROLE:
        return [Variable("setting", setting, list(dict.fromkeys(items)))]
    values = _values_by_role(setting, items)
    # `all` goes first, so that a role named beside it wins.
    roles = [role for role in ("all", *ROLES) if role in values]
    return [Variable("setting", f"{setting}.{role}", values[role]) for role in roles]


def open_variables(given: Assignments, *, for_program: bool) -> Iterator[Variable]:
    """`--vary`. A program gets every name as its own; for other agents, a name may be a setting."""
    for name, values in _assigned("--vary", given).items():
        setting, _, rest = name.lower().replace("-", "_").partition(".")
        if for_program or setting not in Settings.model_fields:
            if name == "input" or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
                raise UserError(
                    f"--vary cannot name a variable {name!r}.",
                    hint="Use letters, digits and _. The name `input` is the case's.",
                )
            yield Variable("own", name, values)
        elif setting in _OF_THE_WHOLE_BENCH:
            raise UserError(
                f"{setting} holds for the whole bench, so it cannot vary.", hint="Set it once."
            )
        elif setting in BY_ROLE:
            yield from setting_variables(setting, [f"{rest or 'all'}={value}" for value in values])
        elif (setting == "plugins") != bool(rest) or (rest and rest.count(".") != 1):
            raise UserError(
                f"--vary {name} is no setting.", hint="Write SETTING, or plugins.NAME.OPTION."
            )
        else:
            yield from setting_variables(f"{setting}.{rest}" if rest else setting, values)


def swap_variables(given: Assignments) -> list[Variable]:
    return [Variable("swap", name, values) for name, values in _assigned("--swap", given).items()]


def refuse_own(variables: Mapping[str, str]) -> None:
    """For a workload whose only variables are settings."""
    for name in variables:
        nearest = get_close_matches(name.lower(), Settings.model_fields, n=1, cutoff=0)[0]
        raise UserError(
            f"--vary {name} is no setting, and there is no --run program to give it to.",
            hint=f"The nearest setting is {nearest}.",
        )


def listed(flag: str, given: Values) -> list[str]:
    lists = [given] if isinstance(given, str | int) else given or ()
    items = [item.strip() for text in lists for item in str(text).split(",") if item.strip()]
    if not items:
        raise UserError(f"{flag} has no value.", hint="Give it a comma-separated list.")
    return items


def _assigned(flag: str, given: Assignments) -> dict[str, list[str]]:
    pairs: list[tuple[str, Values]] = []
    if isinstance(given, Mapping):
        pairs += given.items()
    else:
        for assignment in [given] if isinstance(given, str) else given or ():
            name, equals, values = assignment.partition("=")
            if not (name.strip() and equals):
                raise UserError(f"{flag} {assignment!r} is not NAME=A,B.", hint="Name what varies.")
            pairs.append((name.strip(), values))
    assigned: dict[str, list[str]] = {}
    for name, more in pairs:
        items = [*assigned.get(name, []), *listed(f"{flag} {name}", more)]
        assigned[name] = list(dict.fromkeys(items))
    return assigned


def _values_by_role(setting: str, items: Iterable[str]) -> dict[str, list[str]]:
    """A value with no role belongs to the last role named: `writer=a,b`."""
    values: dict[str, list[str]] = {}
    role = ""
    for item in items:
        assignment = item if "=" in item or not role else f"{role}={item}"
        value, *_ = by_role(f"--{setting}", [assignment]).values()
        role = assignment.partition("=")[0].strip().lower()
        if value not in values.setdefault(role, []):
            values[role].append(value)
    return values
