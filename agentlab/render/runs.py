"""A recorded run in the terminal: where its time went, what failed, and the code that it ran."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from rich.padding import Padding
from rich.syntax import Syntax

from agentlab.bench.whatif import Prediction
from agentlab.cost.measures import Measures
from agentlab.figures.escaping import printable
from agentlab.record.analysis import AgentTotals, calling_s, critical_calls
from agentlab.render.console import SIMULATED, notice, out, plain
from agentlab.render.measures import dollars, figures_table, summary
from agentlab.render.timeline import predicted_timeline, seconds, timeline
from agentlab.runs.events import Execution
from agentlab.runs.run import Run

MOST_RUNS = 200
MOST_FAILURES = 20
MOST_STEPS = 20
MOST_OUTPUT_LINES = 40
_DETAIL_CHARS = 200
_SCHEDULING = ("parallel", "synthesis", "prefetch")


def show_run(
    run: Run, measures: Measures, critical: Sequence[str], agents: Sequence[AgentTotals]
) -> None:
    started = run.started
    _say(f"{started.command} {run.folder}, {started.started_at:%Y-%m-%d %H:%M} UTC", "bold")
    out.print(plain(", ".join(_variables(run)), "dim"))
    critical = critical if len(run.spans) > 1 else []
    out.print()
    out.print(timeline(run, critical=critical))
    if run.is_program:
        _show_program(run, agents)
    elif critical:
        steps = (run.spans[task] for task in critical)
        timed = (f"{s.task} {seconds((s.end_s or 0) - s.start_s)}" for s in steps)
        out.print(plain(f"* Critical path: {' > '.join(timed)}"))
    if failures := list(_failures(run)):
        _say("\nFailures", "bold")
        for failure in failures[:MOST_FAILURES]:
            _say(f"  {failure}", "red")
        if more := failures[MOST_FAILURES:]:
            _say(f"  and {len(more)} more; --json lists every attempt.")
    for number, execution in enumerate(run.executions, start=1):
        _show_execution(number, execution)
    out.print()
    out.print(summary(measures))
    if not run.finished and not run.is_program:
        _say(f"Unless it is still going, `agentlab resume {run.folder}` finishes it.")


def show_prediction(prediction: Prediction, recorded: Measures) -> None:
    _say(f"\nPredicted: {prediction.tasks} tasks at parallelism {prediction.parallel}", "bold")
    out.print(predicted_timeline(prediction.spans, prediction.duration_s, prediction.critical_path))
    times = [
        *((phase, recorded.phases.get(phase), value) for phase, value in prediction.phases.items()),
        ("total", recorded.duration_s, prediction.duration_s),
    ]
    rows = (
        (name, seconds(was or 0), seconds(value), f"{value / was - 1:+.0%}" if was else "")
        for name, was, value in times
    )
    out.print()
    out.print(figures_table(("", "Recorded", "Predicted", "Change"), rows))
    for note in prediction.notes:
        _say(note, "dim")


def show_listing(
    folder: Path, runs: Sequence[Measures], not_started: int, unreadable: Sequence[str]
) -> None:
    mixed = len({run.simulated for run in runs}) > 1
    rows = (
        (
            Path(run.folder).relative_to(folder).as_posix()
            + " (simulated)" * (mixed and run.simulated),
            run.status + "+" * run.resumed,
            seconds(run.duration_s),
            str(run.calls),
            dollars(run.cost_usd),
            "-" if run.quality is None else f"{run.quality:g}",
        )
        for run in runs[-MOST_RUNS:]
    )
    out.print(figures_table(("Run", "Status", "Time", "Calls", "Cost", "Quality"), rows))
    statuses = Counter[str](run.status for run in runs) + Counter({"not started": not_started})
    counts = ", ".join(f"{number} {status}" for status, number in statuses.items())
    _say(f"\n{counts}." + " A + marks a resumed run." * any(run.resumed for run in runs))
    if len(runs) > MOST_RUNS:
        _say(f"These are the last {MOST_RUNS}; --json lists them all.")
    if runs:
        _say(f"`agentlab show {runs[0].folder}` draws one run.", "dim")
    if any(run.simulated for run in runs):
        _say(SIMULATED, "yellow")
    for reason in unreadable:
        notice(f"Not read: {reason}")


def _say(text: str, style: str = "") -> None:
    out.print(plain(text, style), soft_wrap=True)


def _show_program(run: Run, agents: Sequence[AgentTotals]) -> None:
    if not run.calls:
        return
    if len(run.spans) > 1:
        steps = []
        for task, turns in groupby(critical_calls(run), key=lambda call: call.task):
            calls = list(turns)
            steps.append(f"{task} {seconds(calls[-1].at_s - calls[0].start_s)}")
        if len(steps) > MOST_STEPS:
            steps[MOST_STEPS:] = [f"{len(steps) - MOST_STEPS} more"]
        out.print(plain(f"* Critical path, inferred from the times: {' > '.join(steps)}"))
    waiting_s = calling_s(run)
    own_s = max(run.duration_s - waiting_s, 0)
    out.print(plain(f"Waiting for a model: {seconds(waiting_s)}. On its own: {seconds(own_s)}."))
    out.print()
    headers = ("Agent", "Calls", "First token", "Input", "Output", "Cost")
    dearest = sorted(agents, key=lambda agent: -(agent.cost_usd or 0))[:MOST_STEPS]
    out.print(figures_table(headers, (_agent_row(agent) for agent in agents if agent in dearest)))
    if len(agents) > len(dearest):
        _say(f"These are the dearest of {len(agents)} agents; --json lists them all.")


def _agent_row(agent: AgentTotals) -> tuple[str, ...]:
    tokens = (agent.input_tokens, agent.output_tokens)
    return (
        f"{agent.name} {', '.join(agent.models)}",
        str(agent.calls),
        "-" if agent.first_token_s is None else seconds(agent.first_token_s),
        *("unknown" if count is None else f"{count:,}" for count in tokens),
        dollars(agent.cost_usd),
    )


def _variables(run: Run) -> Iterator[str]:
    yield from (f"{name} {value}" for name, value in run.started.variables.items())
    config = run.started.config
    if config is None:
        return
    yield f"impl {config.impl}"
    if run.started.command == "dossier":
        yield from (f"{name} {getattr(config, name)}" for name in _SCHEDULING)
    for role, choice in config.models.items():
        yield f"{role} {choice.model}" + (f" ({choice.thinking})" if choice.thinking else "")


def _failures(run: Run) -> Iterator[str]:
    """Tasks that gave up come first, so that a storm of retries cannot push them out."""
    for span in run.spans.values():
        if span.error:
            yield f"{span.task} gave up: {_brief(span.error)}"
    for call in run.calls:
        if call.outcome != "ok":
            why = _brief(f"{call.outcome}: {call.error}" if call.error else call.outcome)
            yield f"{seconds(call.at_s)} {call.task}, attempt {call.attempt}, {why}"
    for use in run.tool_uses:
        if use.error:
            yield f"{seconds(use.at_s)} {use.task}, tool {use.tool}: {_brief(use.error)}"


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _DETAIL_CHARS else f"{line[:_DETAIL_CHARS]}..."


def _show_execution(number: int, execution: Execution) -> None:
    outcome, style = ("ok", "bold green") if execution.ok else ("FAILED", "bold red")
    _say(
        f"\nExecution {number} ({execution.executor}, {seconds(execution.at_s)}): {outcome}", style
    )
    code = printable(execution.code.replace("\r\n", "\n").strip("\n"))
    source = Syntax(code, "python", theme="ansi_dark", line_numbers=True, word_wrap=True)
    out.print(source)
    lines = execution.output.strip("\n").splitlines() or ["(nothing)"]
    if len(lines) > MOST_OUTPUT_LINES:  # The end holds the error of a traceback.
        half = MOST_OUTPUT_LINES // 2
        cut = f"[{len(lines) - 2 * half} more lines; --json has them all]"
        lines = [*lines[:half], cut, *lines[-half:]]
    _say("Result:", "dim")
    out.print(Padding.indent(plain("\n".join(lines), "" if execution.ok else "red"), 4))
