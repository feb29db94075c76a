"""What the commands do, as typed functions. Each name is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agentlab.api.analyses import analyse, resume_analysis
    from agentlab.api.batches import resume_batch, run_batch
    from agentlab.api.benches import bench, compare, resume_bench
    from agentlab.api.costs import project_cost
    from agentlab.api.dossiers import resume_dossier, run_dossier
    from agentlab.api.queries import query
    from agentlab.api.questions import ask
    from agentlab.api.recordings import record
    from agentlab.api.scores import score
    from agentlab.api.verification import verify
    from agentlab.config import load_settings
    from agentlab.data.options import ReadOptions
    from agentlab.errors import Stopped, UserError

__all__ = [
    "ReadOptions",
    "Stopped",
    "UserError",
    "analyse",
    "ask",
    "bench",
    "compare",
    "load_settings",
    "project_cost",
    "query",
    "record",
    "resume_analysis",
    "resume_batch",
    "resume_bench",
    "resume_dossier",
    "run_batch",
    "run_dossier",
    "score",
    "verify",
]

_HOMES = {
    "data.options": ("ReadOptions",),
    "api.analyses": ("analyse", "resume_analysis"),
    "api.batches": ("resume_batch", "run_batch"),
    "api.benches": ("bench", "compare", "resume_bench"),
    "api.costs": ("project_cost",),
    "api.dossiers": ("resume_dossier", "run_dossier"),
    "api.queries": ("query",),
    "api.questions": ("ask",),
    "api.recordings": ("record",),
    "api.scores": ("score",),
    "api.verification": ("verify",),
    "config": ("load_settings",),
    "errors": ("Stopped", "UserError"),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"agentlab.{module}"), name)
    raise AttributeError(f"agentlab.api has no {name!r}")
