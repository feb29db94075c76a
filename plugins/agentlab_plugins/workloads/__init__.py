"""What a bench can measure: our two agents, and any program."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from agentlab.hookspecs import Plugin, hookimpl

if TYPE_CHECKING:
    from agentlab.bench.workload import Workload
    from agentlab.config import Settings


@hookimpl
def agentlab_workloads() -> Iterable[Plugin[Workload]]:
    def dossier(settings: Settings) -> Workload:
        from agentlab_plugins.workloads.dossier import DossierWorkload

        return DossierWorkload(settings)

    def analyse(settings: Settings) -> Workload:
        from agentlab_plugins.workloads.analyse import AnalyseWorkload

        return AnalyseWorkload(settings)

    def program(settings: Settings) -> Workload:
        from agentlab_plugins.workloads.program import ProgramWorkload

        return ProgramWorkload(settings)

    return [
        Plugin("dossier", "A sourced dossier", dossier),
        Plugin("analyse", "A sales report", analyse),
        Plugin("program", "Any program, through the recorder", program),
    ]
