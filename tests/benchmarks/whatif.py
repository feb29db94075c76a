"""Predictions of `show --parallel --tasks` against simulator runs of the predicted schedule.

python -m tests.benchmarks.whatif [SPEED]
"""

import asyncio
import random
import sys
import tempfile
from collections import defaultdict
from itertools import combinations, product
from pathlib import Path

from agentlab.api.dossiers import run_dossier
from agentlab.api.runs import inspect_run
from agentlab.config import load_settings
from agentlab.model.choice import DEFAULTS
from agentlab.resources import bundled

TARGET = 0.10
# (tasks, parallel): every run is predicted from each of the recorded ones.
RECORDED = [(5, 4), (5, 1)]
ASKED = [*RECORDED, (5, 2), (5, 8), (3, 4), (8, 4), (12, 4)]
SETUPS = [("main", "sections"), ("main", "single"), ("adk", "sections")]

MAKERS = ("Aldor", "Brenta", "Corvin", "Delmar")
PARTS = "frame wheel brake saddle motor battery chain pedal lamp fork mirror basket".split()  # noqa: SIM905


def bundled_case():
    """Its five tasks, then tasks that pair the same criteria anew and so bring no new fact."""
    case = bundled("samples") / "vendors"
    prose, *items = (case / "request.md").read_text("utf-8").strip().split("\n- ")
    criteria = [part for item in items for part in item.split(" : ")[1].split(" et ")]
    pairs = [(a, b) for a, b in combinations(criteria, 2) if f"{a} et {b}" not in " ".join(items)]
    items += [f"Sujet {n} : {a} et {b}" for n, (a, b) in enumerate(pairs[::6], start=1)]
    return case / "corpus", prose, items


def generated_case(corpus):
    """Twelve tasks, each with facts of its own."""
    rng = random.Random(0)
    corpus.mkdir()
    for maker, part in product(MAKERS, PARTS):
        (corpus / f"{maker}-{part}.md").write_text(
            f"# {maker} {part}\n\n"
            f"The {part} weight of the {maker} bicycle is {rng.randint(100, 999)} g as sold.\n\n"
            f"The {part} warranty of the {maker} bicycle lasts {rng.randint(6, 60)} months.\n"
        )
    prose = f"Which bicycle should we buy among {', '.join(MAKERS[:-1])} and {MAKERS[-1]}?\n"
    return corpus, prose, [f"{part.title()}: {part} weight and {part} warranty" for part in PARTS]


def run(case, tasks, scratch, **variables):
    corpus, prose, items = case
    models = {role: f"simulator:{model}" for role, (model, _) in DEFAULTS.items()}
    settings = load_settings(model=models, output_root=scratch, **variables)
    question = "\n- ".join([prose, *items[:tasks]])
    return asyncio.run(run_dossier(question, corpus=corpus, settings=settings))


def errors_of(runs):
    for source, (tasks, parallel) in product(RECORDED, ASKED):
        if source != (tasks, parallel):
            report = inspect_run(runs[source].folder, parallel=parallel, tasks=tasks)
            predicted, measured = report.prediction.duration_s, runs[tasks, parallel].duration_s
            error = predicted / measured - 1
            print(
                f"  {source} -> {(tasks, parallel)!s:7} "
                f"predicted {predicted:5.2f} s, measured {measured:5.2f} s, {error:+.1%}"
            )
            yield "--parallel" if tasks == source[0] else "--tasks", abs(error)


def main():
    speed = float(sys.argv[1]) if len(sys.argv) > 1 else 3
    errors = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        cases = {"generated": generated_case(Path(scratch, "corpus")), "bundled": bundled_case()}
        for (name, case), (impl, synthesis) in product(cases.items(), SETUPS):
            print(f"{name} case, {impl}, {synthesis}")
            setup = {"impl": impl, "synthesis": synthesis}
            run(case, 2, scratch, sim_speed=1000, **setup)  # Imports and indexing.
            runs = {
                (tasks, lanes): run(case, tasks, scratch, sim_speed=speed, parallel=lanes, **setup)
                for tasks, lanes in ASKED
            }
            for flag, error in errors_of(runs):
                errors[flag, name].append(error)
    for (flag, name), found in sorted(errors.items()):
        within = sum(error <= TARGET for error in found)
        print(
            f"{flag}, {name} case: {within} of {len(found)} within {TARGET:.0%}; "
            f"mean error {sum(found) / len(found):.1%}, worst {max(found):.1%}"
        )


if __name__ == "__main__":
    main()
