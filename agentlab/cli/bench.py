"""`agentlab bench`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Exit, Option

from agentlab.cli.options import AsJson, Budget, Out
from agentlab.cli.question_options import Choose, Tolerances
from agentlab.errors import UserError


def _subject(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="What to run")


def _variable(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="Variables: comma-separated lists")


def bench(
    run: Annotated[
        list[str] | None,
        _subject("COMMAND", "A program to measure; repeat for several. No shell runs it."),
    ] = None,
    workload: Annotated[
        str | None, _subject("dossier|analyse", "Or one of our agents. Default: dossier.")
    ] = None,
    cases: Annotated[
        Path | None, _subject("FILE", "CSV or JSON Lines: input, and perhaps id, expect, rubric.")
    ] = None,
    case: Annotated[
        list[Path] | None,
        _subject("PATH", "A dossier's case folder, or the analyst's export; repeat for several."),
    ] = None,
    corpus: Annotated[Path | None, _subject("DIR", "The documents of a dossier's cases.")] = None,
    score: Annotated[
        str | None, _subject("COMMAND", "Gets an output on stdin, and prints its quality.")
    ] = None,
    passes: Annotated[
        str,
        Option(metavar="N|auto", help="Runs of each configuration on each case, or until settled."),
    ] = "5",
    max_passes: Annotated[
        int | None, Option(metavar="N", help="The most that `--passes auto` may run.")
    ] = None,
    choose: Choose = None,
    tolerance: Tolerances = None,
    jobs: Annotated[
        int, Option(metavar="N", help="Trials at once. Above 1, they may slow each other.")
    ] = 1,
    seed: Annotated[int, Option(metavar="N", help="Seed of the order of the trials.")] = 0,
    vary: Annotated[
        list[str] | None,
        _variable("NAME=A,B", "Any setting; for a program, `{NAME}` and its environment."),
    ] = None,
    swap: Annotated[
        list[str] | None, _variable("FROM=A,B", "Models to ask in place of one that it asks.")
    ] = None,
    prompts: Annotated[list[str] | None, _variable("DIR,DIR", "Folders of prompts.")] = None,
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
    """Run every combination of the variables, and say what differs and which to keep.

    With no program and no variable: `--impl main,adk --parallel 4,1`.
    """
    from agentlab.api import benches
    from agentlab.bench.tolerances import parse_flags
    from agentlab.config import load_settings
    from agentlab.render.bench import BenchView

    view = BenchView(as_json=as_json)
    work = benches.bench(
        run=run or (),
        workload=workload,
        cases=case or (),
        cases_file=cases,
        corpus=corpus,
        score=score,
        passes=_passes(passes),
        max_passes=max_passes,
        choose=choose,
        tolerance=parse_flags(tolerance or ()),
        jobs=jobs,
        seed=seed,
        impl=impl,
        parallel=parallel,
        synthesis=synthesis,
        prefetch=prefetch,
        model=model,
        thinking=thinking,
        vary=vary,
        swap=swap,
        prompts=prompts,
        out=out,
        settings=load_settings(budget=budget),
        observer=view,
    )
    raise Exit(view.follow(work))


def finish_bench(folder: Path, *, budget: float | None, as_json: bool) -> int:
    """`agentlab resume` on a bench or a batch. Returns the exit code."""
    from agentlab.bench.manifest import Manifest
    from agentlab.render.bench import BenchView

    view = BenchView(as_json=as_json)
    if Manifest.read(folder).batch:
        from agentlab.api.batches import resume_batch

        return view.follow_batch(resume_batch(folder, budget=budget, observer=view))
    from agentlab.api.benches import resume_bench

    return view.follow(resume_bench(folder, budget=budget, observer=view))


def _passes(text: str) -> int | Literal["auto"]:
    if text.strip().lower() == "auto":
        return "auto"
    try:
        return int(text)
    except ValueError as error:
        raise UserError(f"--passes is {text!r}.", hint="Pass a number, or auto.") from error
