"""Settle an experiment before it runs, and find it again to resume it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from agentlab.bench.manifest import CaseRecord, Manifest
from agentlab.bench.matrix import Matrix
from agentlab.bench.pairs import differing
from agentlab.config import Settings, load_settings
from agentlab.dossier.case import Case, Progress, open_case
from agentlab.dossier.runner import roles_of
from agentlab.errors import UserError
from agentlab.model.choice import is_paid

DEFAULT_CAP_USD = 5.0
"""About eighty dossiers on the default models: twenty passes of the default bench."""
MOST_TRIALS = 20_000
MOST_JOBS = 256
# Plugin tables are not recorded, since they may hold a secret.
_RECORDED = {"sim_speed", "token_budget", "requests_per_minute", "tokens_per_minute", "timeout_s"}


def open_cases(folders: Sequence[Path | str], progress: Progress | None) -> dict[str, Case]:
    """By the name of their level in the bench's folder."""
    distinct: dict[Path, Path | str | None] = {Path(folder).resolve(): folder for folder in folders}
    cases: dict[str, Case] = {}
    for folder in list(distinct.values()) or [None]:
        case = open_case(case=folder, progress=progress)
        name = case.name
        while name.lower() in map(str.lower, cases):
            name += f"-{len(cases) + 1}"
        cases[name] = case
    return cases


def design(
    matrix: Matrix,
    cases: Mapping[str, Case],
    settings: Settings,
    *,
    passes: int,
    jobs: int,
    seed: int,
) -> Manifest:
    configurations = matrix.configurations(max(map(roles_of, cases.values()), key=len))
    most_passes = MOST_TRIALS // (len(configurations) * len(cases))
    for flag, value, most in (("--passes", passes, most_passes), ("--jobs", jobs, MOST_JOBS)):
        if not 1 <= value <= most:
            raise UserError(f"{flag} is {value}.", hint=f"Pass a number from 1 to {most:,}.")
    kinds = {
        any(choice.provider == "simulator" for choice in each.config.models.values()): each.name
        for each in configurations
    }
    if len(kinds) > 1:
        raise UserError(
            f"{kinds[True]} is simulated and {kinds[False]} is real: they cannot be compared.",
            hint="Name simulated models only, or real ones only.",
        )
    paid = any(is_paid(each.config) for each in configurations)
    return Manifest(
        started_at=datetime.now(UTC),
        simulated=True in kinds,
        passes=passes,
        jobs=jobs,
        seed=seed,
        budget=settings.budget or (DEFAULT_CAP_USD if paid else None),
        configurations=configurations,
        cases=[
            CaseRecord(name=name, origin=dict(case.origin), fingerprints=case.fingerprints)
            for name, case in cases.items()
        ],
        settings=settings.model_dump(include=_RECORDED),
        prompts=dict(next(iter(cases.values())).prompts),
    )


def settings_of(manifest: Manifest, budget: float | None) -> Settings:
    """A limit that is set now wins. The simulator keeps its speed, so that times compare."""
    set_now = load_settings().model_fields_set - {"sim_speed"}
    recorded = {name: value for name, value in manifest.settings.items() if name not in set_now}
    return load_settings(**recorded, budget=budget)


def reopen_cases(
    manifest: Manifest, progress: Progress | None
) -> tuple[dict[str, Case], list[str]]:
    """The cases, with the prompts that the bench began with, and the inputs that have changed."""
    cases, changed = {}, []
    for record in manifest.cases:
        case = open_case(**record.origin, progress=progress)
        cases[record.name] = replace(case, prompts=dict(case.prompts) | manifest.prompts)
        changed += differing(record.fingerprints, case.fingerprints)
    return cases, list(dict.fromkeys(changed))
