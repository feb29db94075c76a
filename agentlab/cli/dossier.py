"""`agentlab dossier`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from agentlab.cli.batch import CasesFile, Jobs, write_batch
from agentlab.cli.options import AsJson, Budget, Impl, Models, Out, Thinking


def dossier(
    question: Annotated[
        str | None, Argument(help="What to find out. Default: the case's request.")
    ] = None,
    corpus: Annotated[Path | None, Option(metavar="DIR", help="The documents to search.")] = None,
    case: Annotated[
        Path | None,
        Option(metavar="DIR", help="Folder with request.md, corpus/ and perhaps rubric.toml."),
    ] = None,
    cases: CasesFile = None,
    jobs: Jobs = None,
    impl: Impl = None,
    parallel: Annotated[
        int | None, Option(metavar="N", help="Most model calls in flight. Default: 4.")
    ] = None,
    synthesis: Annotated[
        str | None,
        Option(metavar="sections|single", help="Write sections side by side (default), or not."),
    ] = None,
    prefetch: Annotated[
        str | None,
        Option(metavar="on|off", help="Hand sub-agents their best passages (default), or not."),
    ] = None,
    model: Models = None,
    thinking: Thinking = None,
    approve: Annotated[
        bool, Option("--approve", help="Show the plan and its cost, and wait for an answer.")
    ] = False,
    judge: Annotated[
        bool, Option("--judge", help="Have the judge model read each sentence beside its sources.")
    ] = False,
    budget: Budget = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Write one sourced dossier. With no argument, on the bundled case."""
    from agentlab.config import by_role, load_settings

    settings = load_settings(
        impl=impl,
        parallel=parallel,
        synthesis=synthesis,
        prefetch=prefetch,
        model=by_role("--model", model),
        thinking=by_role("--thinking", thinking),
        budget=budget,
        judge=judge or None,
    )
    if cases is not None or jobs is not None:
        code = write_batch(
            cases,
            question=question,
            corpus=corpus,
            case=case,
            jobs=jobs,
            approve=approve,
            out=out,
            settings=settings,
            as_json=as_json,
        )
        raise Exit(code)

    from agentlab.api.dossiers import run_dossier
    from agentlab.render.dossier import DossierView

    view = DossierView(as_json=as_json)
    work = run_dossier(
        question,
        corpus=corpus,
        case=case,
        out=out,
        settings=settings,
        approver=view.ask_approval if approve else None,
        progress=view.progress,
        watch=view.watch,
    )
    raise Exit(view.follow(work))
