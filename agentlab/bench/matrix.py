"""The configurations of a bench: every combination of the values given to its variables."""

import json
import math
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Any

from agentlab.bench.cases import unique_names
from agentlab.bench.commands import fill, placeholders, split_command
from agentlab.bench.manifest import Configuration, prompt_names
from agentlab.bench.variables import Variable
from agentlab.bench.workload import Case, Profile, Setup, Workload
from agentlab.config import ROLES, Settings, load_settings
from agentlab.errors import UserError
from agentlab.resources import SETTINGS_FILE, read_text

MOST_CONFIGURATIONS = 64
_ALWAYS_IN_THE_NAME = ("impl", "parallel")


@dataclass(frozen=True)
class _Point:
    """One value of each variable."""

    chosen: list[tuple[Variable, str]]

    def of_kind(self, kind: str) -> dict[str, str]:
        return {variable.name: value for variable, value in self.chosen if variable.kind == kind}

    @property
    def command(self) -> tuple[str, ...]:
        text = self.of_kind("run").get("run")
        return () if text is None else split_command("--run", text)

    @property
    def own_variables(self) -> dict[str, str]:
        """A program reads its prompts itself, and is told where they are."""
        return self.of_kind("own") | (self.of_kind("prompts") if self.command else {})


def configurations(
    variables: Sequence[Variable], settings: Settings, workload: Workload, cases: Sequence[Case]
) -> list[Configuration]:
    """A setting that is not among the variables keeps its value."""
    _check(variables)
    found: list[Configuration] = []
    for values in product(*(variable.values for variable in variables)):
        point = _Point(list(zip(variables, values, strict=True)))
        _check_placeholders(point, cases)
        overrides = _nested(point.of_kind("setting"))
        setup = Setup(
            with_overrides(settings, overrides),
            point.command,
            point.own_variables,
            point.of_kind("swap"),
        )
        profile = workload.profile(setup, cases)
        _check_roles(variables, profile)
        folder = point.of_kind("prompts").get("prompts")
        prompts_folder = folder and _prompts_folder(folder)
        configuration = Configuration(
            name=_name(point, settings),
            profile=profile,
            variables=_telling_variables(point, setup.settings, profile),
            settings=overrides,
            prompts=_prompts_in(prompts_folder) if prompts_folder and not point.command else {},
            paste=list(_lines_to_paste(point, setup.settings)),
        )
        if twin := next((other for other in found if _are_twins(other, configuration)), None):
            raise UserError(
                f"{twin.name} and {configuration.name} are the same configuration.",
                hint="Give each variable values that differ.",
            )
        found.append(configuration)
    names = unique_names(each.name for each in found)
    return [each.model_copy(update={"name": name}) for each, name in zip(found, names, strict=True)]


def with_overrides(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    return load_settings(**_merged(settings.model_dump(), overrides)) if overrides else settings


def _check(variables: Sequence[Variable]) -> None:
    count = math.prod(len(variable.values) for variable in variables)
    if count > MOST_CONFIGURATIONS:
        raise UserError(
            f"These variables make {count:,} configurations.",
            hint=f"A bench takes {MOST_CONFIGURATIONS} at most: vary fewer things at a time.",
        )
    for (_, name), times in Counter((each.kind, each.name) for each in variables).items():
        if times > 1:
            raise UserError(f"{name} is given twice.", hint="Give all its values to one flag.")


def _are_twins(first: Configuration, second: Configuration) -> bool:
    return (first.variables, first.profile.config) == (second.variables, second.profile.config)


def _check_roles(variables: Sequence[Variable], profile: Profile) -> None:
    called = [role for role in ROLES if f"model {role}" in profile.variables]
    for variable in variables:
        if called and len(variable.values) > 1 and variable.role not in (None, "all", *called):
            raise UserError(
                f"--{variable.name.partition('.')[0]} varies the {variable.role}, "
                "which these cases never call.",
                hint=f"Vary one of {', '.join(called)}, or all.",
            )


def _check_placeholders(point: _Point, cases: Sequence[Case]) -> None:
    """Other braces are the command's own, but a misspelt name would be passed on as it is."""
    used = placeholders(point.command)
    if "input" in used and any(case.input is None for case in cases):
        raise UserError("--run has {input}, but there is no case.", hint="Pass --cases FILE.")
    names = {name.lower(): name for name in ("input", *point.own_variables) if name not in used}
    for name in used - {"input", *point.own_variables}:
        if near := get_close_matches(name.lower(), names, n=1, cutoff=0.8):
            raise UserError(
                f"--run has {{{name}}}, which is no variable.",
                hint=f"Did you mean {{{names[near[0]]}}}?",
            )


def _nested(flat: Mapping[str, str]) -> dict[str, Any]:
    """`model.writer` as a table in a table."""
    nested: dict[str, Any] = {}
    for name, value in flat.items():
        *tables, key = name.split(".")
        table = reduce(lambda outer, inner: outer.setdefault(inner, {}), tables, nested)
        table.update(dict.fromkeys(ROLES if tables and key == "all" else [key], value))
    return nested


def _merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for name, value in overrides.items():
        merged[name] = _merged(base.get(name, {}), value) if isinstance(value, dict) else value
    return merged


def _telling_variables(point: _Point, settings: Settings, profile: Profile) -> dict[str, str]:
    telling = dict(profile.variables)
    for variable, value in point.chosen:
        if variable.kind == "run":
            telling["command"] = shlex.join(point.command)
        elif variable.kind == "swap" and point.command:
            telling[f"model {variable.name}"] = value
        elif variable.kind in ("own", "prompts"):
            telling[variable.name] = value
        elif variable.kind == "setting" and not variable.role:
            telling[variable.name] = str(getattr(settings, variable.name, value))
    return telling


def _prompts_folder(written: str) -> Path:
    folder = Path(written).expanduser()
    if not folder.is_dir():
        raise UserError(f"--prompts: no folder {written}.", hint="`agentlab init` writes one.")
    return folder


def _prompts_in(folder: Path) -> dict[str, str]:
    """A folder need hold only the prompts that it changes."""
    files = {path.stem.lower(): path for path in folder.iterdir() if path.suffix.lower() == ".md"}
    if not files.keys() & set(prompt_names()):
        raise UserError(
            f"--prompts: {folder} holds no prompt that an agent reads.",
            hint="Copy into it those to change, from the prompts/ that `agentlab init` writes.",
        )
    return {name: read_text(path).strip() for name, path in sorted(files.items())}


def _name(point: _Point, settings: Settings) -> str:
    words = [
        _word(variable, value)
        for variable, value in point.chosen
        if len(variable.values) > 1 or variable.name in _ALWAYS_IN_THE_NAME
    ]
    fallback = _program_name(point.command) if point.command else settings.impl
    name = "-".join(words).replace("simulator:", "") or fallback
    return re.sub(r"[^\w.+-]+", "_", name)[:120].strip(".").lstrip("-") or "run"


def _word(variable: Variable, value: str) -> str:
    if variable.kind == "run":
        return _command_name(value, variable.values)
    if variable.kind == "prompts":
        return Path(value).resolve().name
    if variable.kind == "swap" or (
        variable.kind == "setting" and variable.name in ("impl", "synthesis")
    ):
        return value
    if variable.kind == "setting" and variable.name == "parallel":
        if value == "1":
            return "sequentiel"
        return f"parallele-{value}" if len(set(variable.values) - {"1"}) > 1 else "parallele"
    return f"{variable.role or variable.name.rpartition('.')[2]}-{value}"


def _command_name(text: str, all_texts: Sequence[str]) -> str:
    """The words that the other commands lack: `by_hand` for `python by_hand.py {input}`."""
    command = split_command("--run", text)
    shared = set.intersection(*(set(split_command("--run", other)) for other in all_texts))
    own = [word for word in command if word not in shared and not placeholders([word])]
    words = [Path(word).stem if _is_file_name(word) else word.lstrip("-") for word in own]
    return "-".join(words[-3:])[:40] or _program_name(command)


def _program_name(command: Sequence[str]) -> str:
    """The script rather than its interpreter."""
    return Path(next(filter(_is_file_name, command[1:]), command[0])).stem


def _is_file_name(word: str) -> bool:
    return re.fullmatch(r"[^\s=]*(\.[A-Za-z]{1,3}|[/\\]\w+)", word) is not None


def _lines_to_paste(point: _Point, settings: Settings) -> Iterator[str]:
    if point.command:
        environment = [f"{name}={shlex.quote(v)}" for name, v in point.own_variables.items()]
        words = fill(point.command, point.own_variables)
        quoted = [word if word == "{input}" else shlex.quote(word) for word in words]
        yield " ".join([*environment, *quoted])
    elif chosen := point.of_kind("setting"):
        yield f"# in {SETTINGS_FILE}"
        for name, value in chosen.items():
            yield f"{name} = {json.dumps(getattr(settings, name, value), ensure_ascii=False)}"
    for asked, answering in point.of_kind("swap").items():
        if asked != answering:
            yield f"# with the model {answering} in place of {asked}"
    if not point.command and (folder := point.of_kind("prompts").get("prompts")):
        yield f"# with the files of {folder} copied into prompts/"
