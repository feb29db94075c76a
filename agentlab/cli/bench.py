"""`agentlab bench`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from agentlab.cli.options import AsJson, Budget, Out


def _variable(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="Variables: comma-separated lists")


def bench(
    case: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="A case to run; repeat for several. Default: the bundled one."),
    ] = None,
    passes: Annotated[
        int, Option(metavar="N", help="Runs of each configuration on each case.")
    ] = 5,
    jobs: Annotated[
        int, Option(metavar="N", help="Trials at once. Above 1, they may slow each other.")
    ] = 1,
    seed: Annotated[int, Option(metavar="N", help="Seed of the order of the trials.")] = 0,
    impl: Annotated[list[str] | None, _variable("main,adk", "Orchestrators.")] = None,
    parallel: Annotated[list[str] | None, _variable("4,1", "Most model calls in flight.")] = None,
    synthesis: Annotated[
        list[str] | None, _variable("sections,single", "Sections side by side, or one call.")
    ] = None,
    prefetch: Annotated[
        list[str] | None, _variable("on,off", "Hand sub-agents their best passages, or not.")
    ] = None,
    model: Annotated[list[str] | None, _variable("ROLE=A,B", "Models of a role.")] = None,
    thinking: Annotated[
        list[str] | None, _variable("ROLE=A,B", "Thinking levels of a role.")
    ] = None,
    budget: Budget = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Run every combination of the variables, and say which differences are shown.

    With no variable: `--impl main,adk --parallel 4,1`. Else the others keep their setting.
    """
    from agentlab.api import benches
    from agentlab.config import load_settings
    from agentlab.render.bench import BenchView

    view = BenchView(as_json=as_json)
    work = benches.bench(
        cases=case or (),
        passes=passes,
        jobs=jobs,
        seed=seed,
        impl=impl,
        parallel=parallel,
        synthesis=synthesis,
        prefetch=prefetch,
        model=model,
        thinking=thinking,
        out=out,
        settings=load_settings(budget=budget),
        observer=view,
    )
    raise Exit(view.follow(work))


def finish_bench(folder: Path, *, budget: float | None, as_json: bool) -> int:
    """`agentlab resume` on a bench. Returns the exit code."""
    from agentlab.api.benches import resume_bench
    from agentlab.render.bench import BenchView

    view = BenchView(as_json=as_json)
    return view.follow(resume_bench(folder, budget=budget, observer=view))
