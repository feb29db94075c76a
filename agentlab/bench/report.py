"""The result of `bench` and `compare`. The terminal, the page and the JSON all show this."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any

from agentlab.bench.cautions import cautions, refuse_mixed
from agentlab.bench.comparison import Comparison, compare_pairs, criteria, metrics_of, unbeaten
from agentlab.bench.gate import Gate, gate, gated_pairs
from agentlab.bench.metrics import Better
from agentlab.bench.pairs import pair_up
from agentlab.bench.samples import Sample, Source, Trial
from agentlab.bench.sources import read_sources
from agentlab.bench.verdict import Answer, verdict
from agentlab.errors import Stopped
from agentlab.runs.events import Status


@dataclass(frozen=True)
class Report:
    sources: list[Source]
    priced_on: date
    configs: list[Sample]
    metrics: list[str]
    comparisons: list[Comparison]
    unbeaten: list[Sample]
    verdict: list[Answer]
    warnings: list[str]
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
        if self.statuses["stopped"] or any(len(s.trials) < s.planned for s in self.sources):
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
            "warnings": self.warnings,
            "gate": self.gate
            and {
                "passed": not self.gate.regressions,
                "watched": dict(self.gate.watched),
                "regressions": [_comparison(c) for c in self.gate.regressions],
            },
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


def build_report(paths: Sequence[Path], gated: Mapping[str, Better] | None = None) -> Report:
    """`gated` asks for the gate; it may name the metrics whose better way is not plain."""
    sources, day = read_sources(paths)
    refuse_mixed(sources)
    simulated = sources[0].simulated
    samples, pairs = pair_up(sources)
    if gated is not None:
        pairs = gated_pairs(sources, samples, pairs)
    metrics = metrics_of(samples)
    comparisons = compare_pairs(pairs, metrics, simulated=simulated)
    outcome = (
        None if gated is None else gate(samples, metrics, comparisons, gated, simulated=simulated)
    )
    return Report(
        sources=sources,
        priced_on=day,
        configs=samples,
        metrics=metrics,
        comparisons=comparisons,
        unbeaten=unbeaten(samples, criteria(samples, simulated=simulated)) if comparisons else [],
        verdict=verdict(samples, comparisons, simulated=simulated),
        warnings=cautions(sources, samples, pairs) + (outcome.cautions if outcome else []),
        gate=outcome,
    )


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
        "passes_needed": c.passes_needed,
    }
