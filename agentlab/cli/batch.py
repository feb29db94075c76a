"""`agentlab dossier --cases`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from agentlab.errors import UserError

if TYPE_CHECKING:
    from agentlab.config import Settings

CasesFile = Annotated[
    Path | None,
    Option(metavar="FILE", help="Write a dossier for each `input` of a CSV or JSON Lines file."),
]
Jobs = Annotated[
    int | None, Option(metavar="N", help="With --cases, dossiers written at once. Default: 4.")
]


def write_batch(
    cases: Path | None,
    *,
    question: str | None,
    corpus: Path | None,
    case: Path | None,
    jobs: int | None,
    approve: bool,
    out: Path | None,
    settings: Settings,
    as_json: bool,
) -> int:
    """Returns the exit code."""
    if cases is None:
        raise UserError("--jobs only concerns --cases.", hint="For one dossier, pass --parallel.")
    if question is not None or approve:
        raise UserError(
            f"--cases cannot go with {'--approve' if approve else 'a question'}.",
            hint="Each row is a question, and runs unattended under one --budget.",
        )
    from agentlab.api.batches import DEFAULT_JOBS, run_batch
    from agentlab.render.bench import BenchView

    view = BenchView(as_json=as_json)
    work = run_batch(
        cases,
        corpus=corpus,
        case=case,
        jobs=DEFAULT_JOBS if jobs is None else jobs,
        out=out,
        settings=settings,
        observer=view,
    )
    return view.follow_batch(work)
