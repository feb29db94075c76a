"""The analyst as a bench's workload. A case is an export, a question, or both."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agentlab.analyst.result import REPORT
from agentlab.api.analyses import analyse, resume_analysis
from agentlab.bench.workload import Case, Job, Profile, Progress, Setup
from agentlab.config import Settings
from agentlab.errors import Stopped, UserError
from agentlab.model.choice import DEFAULTS, has_analyst
from agentlab.model.lab import Lab
from agentlab.resources import bundled
from agentlab.runs.events import RunConfig
from agentlab.runs.folders import fingerprint
from agentlab.runs.run import Run
from agentlab_plugins.workloads.own_agents import (
    UNHURRIED,
    WARM_UP_MODEL,
    config_of,
    profile_of,
    with_models,
)

SAMPLE = "ventes.csv"


class AnalyseWorkload:
    resumable = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def profile(self, setup: Setup, cases: Sequence[Case]) -> Profile:
        if any(case.corpus for case in cases):
            raise UserError("The analyst reads no --corpus.", hint="Name its export with --case.")
        # Alone, `analyse` would do without a model, and leave a bench nothing to measure.
        if not has_analyst(setup.settings):
            simulated = f"simulator:{DEFAULTS['analyst'][0]}"
            setup = replace(setup, settings=with_models(setup.settings, {"analyst": simulated}))
        return profile_of(config_of(setup, ["analyst"]), judges=False)

    async def prepare(
        self, configs: Sequence[Mapping[str, Any]], cases: Sequence[Case], progress: Progress
    ) -> Mapping[str, Mapping[str, str]]:
        """A free report on each export finds the one that cannot be read before any is paid for."""
        run_configs = [RunConfig.model_validate(config) for config in configs]
        async with Lab(self._settings, cap_usd=None) as lab:
            for config in run_configs:
                lab.connect(config)
        requests = {case.name: _source_and_question(case) for case in cases}
        sources = list(dict.fromkeys(source for source, _ in requests.values()))
        data = {}
        for done, source in enumerate(sources):
            progress(done, len(sources))
            data[source] = await self._warm_up(source, run_configs[0].impl)
        for impl in {config.impl for config in run_configs} - {run_configs[0].impl}:
            await self._warm_up(sources[0], impl)
        return {
            name: {"data": data[source], "request": fingerprint(question or "")}
            for name, (source, question) in requests.items()
        }

    def estimate(self, config: Mapping[str, Any], case: Case) -> None:
        return None

    async def run(self, job: Job) -> None:
        if job.resumed:
            analysis = await resume_analysis(job.folder, lab=job.lab, watch=job.watch)
        else:
            source, question = _source_and_question(job.case)
            analysis = await analyse(
                source,
                question=question,
                settings=_pinned(job.lab.settings, RunConfig.model_validate(job.config)),
                out=job.folder,
                lab=job.lab,
                watch=job.watch,
            )
        if analysis.status == "stopped":
            raise Stopped(str(analysis.reason), hint="")

    def output(self, folder: Path) -> str:
        """Without the question, which the report repeats and which may hold what is expected."""
        report = (folder / REPORT).read_text("utf-8")
        question = Run.open(folder).started.inputs.get("question")
        return report.replace(question, "") if question else report

    async def _warm_up(self, source: Path, impl: str) -> str:
        """Returns the hash of the data."""
        offline = UNHURRIED | {"impl": impl, "thinking": {}, "budget": None}
        settings = with_models(
            self._settings.model_copy(update=offline), {"analyst": WARM_UP_MODEL}
        )
        with TemporaryDirectory() as scratch:
            await analyse(source, settings=settings, out=scratch)
            return Run.open(Path(scratch)).started.fingerprints["data"]


def _source_and_question(case: Case) -> tuple[Path, str | None]:
    """With no `--case`, an input that names a file is the export. Any other is a question."""
    if case.path is None and case.input and case.listed_in:
        named = case.listed_in / case.input
        # Unlike pathlib, os.path answers False for a text that is too long to be a name.
        if os.path.exists(named):  # noqa: PTH110
            return named, None
        if " " not in case.input and named.suffix[1:].isalpha():
            raise UserError(
                f"The case {case.name} names {case.input}, which is not in {case.listed_in}.",
                hint="Name each export from the folder of the file of cases.",
            )
    return case.path or bundled("samples") / SAMPLE, case.input


def _pinned(settings: Settings, config: RunConfig) -> Settings:
    """The model that the bench began with, whichever key is set now."""
    choice = config.models["analyst"]
    thinking = {"analyst": choice.thinking or "default"}
    pinned = with_models(settings, {"analyst": f"{choice.provider}:{choice.model}"})
    return pinned.model_copy(update={"thinking": thinking})
