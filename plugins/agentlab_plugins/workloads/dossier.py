"""The dossier as a bench's workload."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agentlab.bench.workload import Case, Estimate, Job, Profile, Progress, Setup
from agentlab.config import Role, Settings
from agentlab.dossier.case import MAX_REQUEST_CHARS, SAMPLE, open_case
from agentlab.dossier.case import Case as DossierCase
from agentlab.dossier.estimate import estimate
from agentlab.dossier.runner import body_of, continue_dossier, start_dossier
from agentlab.errors import UserError
from agentlab.model.choice import run_config
from agentlab.model.lab import Lab
from agentlab.resources import bundled, prompt
from agentlab.runs.events import RunConfig
from agentlab.scoring.rubric import Rubric
from agentlab_plugins.workloads.own_agents import (
    UNHURRIED,
    WARM_UP_MODEL,
    config_of,
    profile_of,
    with_models,
)

_Place = tuple[Path | None, Path | None, bool]
"""A case's folder and its corpus, and whether it asks the folder's own request."""


class DossierWorkload:
    resumable = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._opened: dict[str, DossierCase] = {}
        self._by_place: dict[_Place, DossierCase] = {}

    def profile(self, setup: Setup, cases: Sequence[Case]) -> Profile:
        roles: list[Role] = ["planner", "researcher", "writer"]
        rubrics = {path for case in cases for path in _rubric_files(case)}
        if setup.settings.judge or any(Rubric.load(path).judged for path in rubrics):
            roles.append("judge")
        return profile_of(config_of(setup, roles), judges=True)

    async def prepare(
        self, configs: Sequence[Mapping[str, Any]], cases: Sequence[Case], progress: Progress
    ) -> Mapping[str, Mapping[str, str]]:
        run_configs = [RunConfig.model_validate(config) for config in configs]
        async with Lab(self._settings, cap_usd=None) as lab:
            for config in run_configs:
                lab.connect(config)
        for case in cases:
            self._opened[case.name] = await asyncio.to_thread(self._open, case, progress)
        await self._warm_up(run_configs)
        return {name: case.fingerprints for name, case in self._opened.items()}

    def estimate(self, config: Mapping[str, Any], case: Case) -> Estimate:
        run = RunConfig.model_validate(config)
        guess = estimate(run, judged="judge" in run.models)
        calls = [(run.models[role].tariff, usage) for role, usage in guess.usage.items()]
        return Estimate(calls, guess.duration_s)

    async def run(self, job: Job) -> None:
        opened = self._opened[job.case.name]
        prompts = {name: prompt(name) for name in opened.prompts}
        case = replace(opened, prompts=prompts, judge=job.lab.settings.judge)
        if job.resumed:
            await continue_dossier(job.lab, case, job.folder, watch=job.watch)
        else:
            config = RunConfig.model_validate(job.config)
            await start_dossier(job.lab, config, case, job.folder, watch=job.watch)

    def output(self, folder: Path) -> str:
        return body_of(folder)

    def _open(self, case: Case, progress: Progress) -> DossierCase:
        """Hundreds of questions on one corpus share its index."""
        place = (case.path, case.corpus, case.input is None)
        if place not in self._by_place:
            self._by_place[place] = open_case(case.input, case.corpus, case.path, progress=progress)
        shared = self._by_place[place]
        if case.input is None:
            return shared
        if len(case.input) > MAX_REQUEST_CHARS:
            raise UserError(
                f"The case {case.name} has {len(case.input):,} characters.",
                hint=f"Keep it to {MAX_REQUEST_CHARS:,}; the rest belongs in the corpus.",
            )
        return replace(
            shared,
            request=case.input.strip(),
            rubric=Rubric.load(case.rubric) if case.rubric else None,
            origin={**shared.origin, "question": case.input},
        )

    async def _warm_up(self, configs: Sequence[RunConfig]) -> None:
        """Free dossiers that take each path through the code, and search each corpus."""
        settings = self._settings.model_copy(update=UNHURRIED | {"thinking": {}})
        paths = {(config.impl, config.synthesis, config.prefetch): config for config in configs}
        first_case, *other_cases = self._by_place.values()
        runs = [(config, first_case) for config in paths.values()]
        runs += [(configs[0], case) for case in other_cases]
        async with Lab(settings, cap_usd=None) as lab:
            for config, case in runs:
                offline = with_models(settings, dict.fromkeys(config.models, WARM_UP_MODEL))
                models = run_config(offline, config.models).models
                with TemporaryDirectory() as scratch:
                    warm = config.model_copy(update={"models": models})
                    await start_dossier(lab, warm, case, Path(scratch))


def _rubric_files(case: Case) -> list[Path]:
    """A folder's rubric scores only its own request."""
    if case.input is not None:
        return [case.rubric] if case.rubric else []
    folder = case.path or bundled("samples") / SAMPLE
    return [path for path in folder.glob("*") if path.name.lower() == "rubric.toml"]
