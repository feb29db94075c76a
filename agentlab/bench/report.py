"""The result of `bench` and `compare`. The terminal, the page and the JSON all show this."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any

from agentlab.bench.answer import choice_answer, gate_answer, plain_answer
from agentlab.bench.cautions import cautions, refuse_mixed
from agentlab.bench.choice import Choice
from agentlab.bench.comparison import Comparison, compare_pairs, criteria, metrics_of, unbeaten
from agentlab.bench.decision import decide, tolerances_for
from agentlab.bench.gate import Gate, gate, gated_pairs
from agentlab.bench.manifest import Question
from agentlab.bench.metrics import Better
from agentlab.bench.pairs import pair_up
from agentlab.bench.rounds import looks
from agentlab.bench.samples import Sample, Source, Trial
from agentlab.bench.sources import read_sources
from agentlab.bench.tolerances import Tolerance, given_tolerances
from agentlab.bench.verdict import Answer, scope, verdict
from agentlab.errors import Stopped
from agentlab.runs.events import Status

LEAD_QUESTION = "What do these runs say?"


@dataclass(frozen=True)
class Report:
    sources: list[Source]
    priced_on: date
    configs: list[Sample]
    metrics: list[str]
    comparisons: list[Comparison]
    unbeaten: list[Sample]
    verdict: list[Answer]
    """The first is the decision, in a few sentences."""
    scope: str | None
    """Which cases the verdict is about, if there are several."""
    warnings: list[str]
    tolerances: Mapping[str, Tolerance]
    choice: Choice | None
    gate: Gate | None
    folder: Path | None = None
    """Where its files are, if any were written."""
    stop: Stopped | None = None
    """Why the bench ended before its last trial."""

    @property
    def simulated(self) -> bool:
        return self.sources[0].simulated

    @property
    def statuses(self) -> Counter[Status]:
        return Counter(trial.status for sample in self.configs for trial in sample.trials)

    @property
    def status(self) -> Status:
        if self.statuses["stopped"] or any(source.left for source in self.sources):
            return "stopped"
        return "partial" if self.statuses["partial"] else "complete"

    @property
    def recorded(self) -> bool:
        """Whether any trial comes from a journal, and so was priced here."""
        return any(trial.measures for sample in self.configs for trial in sample.trials)

    def document(self) -> dict[str, Any]:
        """`comparatif.json`."""
        return {
            "simulated": self.simulated,
            "status": self.status,
            "reason": self.stop and str(self.stop),
            "folder": self.folder and str(self.folder),
            "priced_on": self.priced_on.isoformat() if self.recorded else None,
            "verdict": [asdict(answer) for answer in self.verdict],
            "choice": self.choice and _choice(self.choice),
            "tolerances": {name: str(size) for name, size in self.tolerances.items()},
            "warnings": self.warnings,
            "gate": self.gate and _gate(self.gate),
            "configs": [self._config(sample) for sample in self.configs],
            "comparisons": [_comparison(c) for c in self.comparisons],
        }

    def _config(self, sample: Sample) -> dict[str, Any]:
        return {
            "name": sample.name,
            "variables": dict(sample.variables),
            "unbeaten": sample in self.unbeaten,
            "statuses": Counter(trial.status for trial in sample.trials),
            "means": {metric: sample.mean(metric) for metric in self.metrics},
            "runs": [_run(trial) for trial in sample.trials],
        }


def build_report(
    paths: Sequence[Path],
    question: Question | None = None,
    gated: Mapping[str, Better] | None = None,
) -> Report:
    """`gated` asks for the gate; it may name the metrics whose better way is not plain."""
    sources, day = read_sources(paths)
    refuse_mixed(sources)
    simulated = sources[0].simulated
    question = _with_that_of_the_bench(question or Question(), sources)
    samples, pairs = pair_up(sources)
    if gated is not None:
        pairs = gated_pairs(sources, samples, pairs)
    metrics = metrics_of(samples)
    adaptive = [s.manifest for s in sources if s.manifest and s.manifest.auto]
    needs_tolerances = bool(gated is not None or question.choose or adaptive)
    tolerances = tolerances_for(question, samples, metrics, with_defaults=needs_tolerances)
    look_count = max((len(looks(manifest)) for manifest in adaptive), default=1)
    comparisons = compare_pairs(
        pairs, metrics, simulated=simulated, tolerances=tolerances, looks=look_count
    )
    choice = decide(question, samples, looked_early=bool(adaptive))
    outcome = None
    answer: list[str] = []
    if gated is not None:
        asked = given_tolerances(question.tolerances, samples, metrics)
        outcome = gate(
            samples, pairs, comparisons, gated, tolerances, asked=asked, simulated=simulated
        )
        answer += gate_answer(outcome, comparisons)
    if choice:
        answer += choice_answer(choice)
    answer = answer or plain_answer(samples, comparisons, simulated=simulated)
    covered = scope(samples, comparisons, choice)
    details = verdict(samples, comparisons, simulated=simulated, chosen=choice is not None)
    if covered:
        details.append(Answer("Which cases does this hold for?", [covered]))
    return Report(
        sources=sources,
        priced_on=day,
        configs=samples,
        metrics=metrics,
        comparisons=comparisons,
        unbeaten=unbeaten(samples, criteria(samples, simulated=simulated)) if comparisons else [],
        verdict=[Answer(LEAD_QUESTION, answer), *details],
        scope=covered,
        warnings=cautions(sources, samples, pairs) + (outcome.cautions if outcome else []),
        tolerances=tolerances,
        choice=choice,
        gate=outcome,
    )


def _with_that_of_the_bench(question: Question, sources: Sequence[Source]) -> Question:
    """A bench that is read alone answers its own question, unless it is asked another."""
    if len(sources) > 1 or sources[0].manifest is None:
        return question
    own = sources[0].manifest.question
    return Question(
        choose=question.choose or own.choose, tolerances=own.tolerances | question.tolerances
    )


def _choice(choice: Choice) -> dict[str, Any]:
    loss = choice.loss
    return {
        "config": choice.kept and choice.kept.name,
        "settled": choice.settled,
        "trials": choice.trials,
        "metric": choice.metric,
        "saving": choice.saving and choice.saving.difference,
        "saving_against": choice.against and choice.against.name,
        "best": choice.best and choice.best.name,
        "loss": loss and loss.difference,
        "loss_ci": list(choice.loss_interval or (None, None)),
        "open": sorted({s.name for c in choice.open_claims for s in (c.subject, c.other)}),
        "settings": list(choice.kept.paste) if choice.kept else [],
    }


def _gate(outcome: Gate) -> dict[str, Any]:
    return {
        "passed": outcome.passed,
        "watched": dict(outcome.watched),
        "tolerances": {name: str(size) for name, size in outcome.tolerances.items()},
        "regressions": [_comparison(c) for c in outcome.regressions],
        "obstacles": outcome.obstacles,
    }


def _run(trial: Trial) -> dict[str, Any]:
    place = {"pass": trial.number, "case": trial.case or None, "status": trial.status}
    bulk = {"citations", "config"}
    measures = trial.measures.model_dump(mode="json", exclude=bulk) if trial.measures else {}
    return {**place, **trial.values, **measures}


def _comparison(c: Comparison) -> dict[str, Any]:
    return {
        "a": c.pair.a.name,
        "b": c.pair.b.name,
        "variable": c.pair.variable,
        "metric": c.metric,
        "difference": c.difference,
        "ci": list(c.ci or (None, None)),
        "p_adjusted": c.p_adjusted,
        "verdict": c.verdict,
        "tolerance": c.tolerance,
        "unit": "case" if c.across_cases else "run",
        "passes_needed": c.passes_needed,
        "cases_needed": c.cases_needed,
    }
