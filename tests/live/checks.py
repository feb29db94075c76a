"""Run the real commands on a tiny case, and audit their files without agentlab's own checkers."""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

from agentlab.runs.run import Run

CASE = Path(__file__).parent / "case"
VENDORS = ("Brindle", "Corvane")
DOSSIER = ("dossier", "--case", CASE, "--parallel", 1)
ANALYSIS = ("analyse", CASE / "sales.csv", "--lang", "en")

_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_NUMBERING = r"^[#* ]*\d+\. "
_NOT_CLAIMED_IN_A_DOSSIER = re.compile(
    rf"{_NUMBERING}|\[[\d, ]+\]|{_NUMBER.pattern}\D{{0,20}}\*\*\((?:unsourced|warning)",
    re.MULTILINE,
)
_NOT_CLAIMED_IN_A_REPORT = re.compile(
    rf"{_NUMBERING}|~~.*?~~|\]\(.*?\)|{_NUMBER.pattern}\D{{0,20}}\\\[unchecked", re.MULTILINE
)


@dataclass
class Audit:
    run: Run
    stopped: dict[str, int]
    """What agentlab's own checks caught."""
    escaped: list[str]
    """What is false, and reached the reader unmarked."""


def new_root():
    """Not under sorties/, where `cost` would take these toy runs as its basis."""
    root = Path(tempfile.mkdtemp(prefix="agentlab-live-"))
    print(f"The runs are kept in {root}.", flush=True)
    return root


def check(folder, *arguments, environment=None):
    """Run one command in a process of its own, and audit what it wrote."""
    command = [sys.executable, "-m", "agentlab", *map(str, arguments), "--out", folder, "--json"]
    done = subprocess.run(
        command,
        cwd=folder.parent,
        env=os.environ | (environment or {}),
        capture_output=True,
        text=True,
    )
    # A crash also exits with 1, but prints no result.
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"{folder.name} ended with exit code {done.returncode}:\n{done.stderr}")
    return audit(folder, json.loads(done.stdout))


def audit(folder, result):
    run, checks = Run.open(folder), result["checks"]
    if run.started.command == "dossier":
        markdown = (folder / "dossier.md").read_text("utf-8")
        escaped = [*false_citations(result["citations"]), *false_in_dossier(markdown)]
        return Audit(run, {"citations_kept": len(result["citations"])} | checks, escaped)
    escaped = list(false_in_report((folder / "rapport.md").read_text("utf-8")))
    return Audit(run, {f"figures_{name}": count for name, count in checks.items()}, escaped)


def false_citations(citations):
    for citation in citations:
        path = CASE / "corpus" / citation["file"]
        lines = path.read_text("utf-8").splitlines() if path.is_file() else []
        if citation["quote"] not in "\n".join(lines[citation["line"] - 1 :]):
            yield f"not in {citation['file']}: {citation['quote']}"


def false_in_dossier(markdown):
    """Each sentence of the corpus names one vendor, so every figure has an owner."""
    corpus = "\n".join(path.read_text("utf-8") for path in (CASE / "corpus").iterdir())
    owned = {
        vendor: {n for s in _sentences(corpus) if vendor in s for n in _NUMBER.findall(s)}
        for vendor in VENDORS
    }
    body = re.split(r"^## (?:Limits|Request)$", markdown, flags=re.MULTILINE)[0]
    for sentence in _sentences(_NOT_CLAIMED_IN_A_DOSSIER.sub("", _with_headed_cells(body))):
        named = [vendor for vendor in VENDORS if vendor.lower() in sentence.lower()] or VENDORS
        for number in _NUMBER.findall(sentence):
            if not any(number in owned[vendor] for vendor in named):
                yield f"{number} in: {sentence}"


def false_in_report(markdown):
    """A figure must at least be one that the table can give, as rounded."""
    body = markdown.split("\n---\n")[0]
    for sentence in _sentences(_NOT_CLAIMED_IN_A_REPORT.sub("", body)):
        possible = _figures_of_the_table(sentence)
        for number in _NUMBER.findall(sentence):
            half_a_step = 0.501 / 10 ** len(number.partition(".")[2])
            value = float(number.replace(",", ""))
            if not any(abs(value - figure) <= half_a_step for figure in possible):
                yield f"{number} in: {sentence}"


def _figures_of_the_table(sentence):
    """Sums and means of the regions named, their gaps and ratios to any sum, counts and dates."""
    rows = list(csv.DictReader((CASE / "sales.csv").read_text("utf-8").splitlines()))
    regions, months = {row["region"] for row in rows}, {row["date"][:7] for row in rows}

    def sums_of(regions):
        return {
            sum(int(r["amount"]) for r in rows if r["region"] in some and r["date"][:7] in span)
            for some, span in product(_subsets(regions), _subsets(months))
        }

    sums = sums_of(regions)
    own = sums_of({region for region in regions if region in sentence}) or sums
    counts = range(1, len(rows) + 1)
    return {
        max(sums),
        *counts,
        *(int(part) for row in rows for part in row["date"].split("-")),
        *(total / count for total, count in product(own, counts)),
        *(
            figure
            for a, b in product(own, sums)
            for figure in (abs(a - b), a / b, 100 * a / b, 100 * abs(a - b) / b)
        ),
    }


def _subsets(items):
    return [some for size in range(len(items)) for some in combinations(items, size + 1)]


def _with_headed_cells(markdown):
    """Each cell of a table as a line of its own, after the name of its column."""
    lines, header = [], []
    for line in markdown.splitlines():
        cells = line.split("|") if line.startswith("|") else []
        header = (header or cells) if cells else []
        lines += [f"{name}: {cell}" for name, cell in zip(header, cells, strict=False)] or [line]
    return "\n".join(lines)


def _sentences(text):
    return re.split(r"(?<=[.!?]) |\n", text)


def report(audits):
    """Print the audits, and return the exit code: 1 if something false got through."""
    totals = Counter()
    for each in audits:
        run = each.run
        print(f"\n{run.folder.name}: {run.status}{', simulated' if run.simulated else ''}")
        if run.ended.reason:
            print(f"  because: {run.ended.reason!r}")
        print(f"  replies: {_listed(Counter(call.outcome for call in run.calls))}")
        print(f"  checks: {_listed(each.stopped)}")
        for falsehood in each.escaped:
            print(f"  GOT THROUGH: {falsehood!r}")
        totals.update(each.stopped)
    escaped = sum(len(each.escaped) for each in audits)
    figures = totals["figures_rejected"] + totals["figures_wrong"]
    print(
        f"\nThe checks stopped {totals['quotes_rejected']} bad quote(s) and {figures} wrong or "
        f"unsourced figure(s); {escaped} got through."
    )
    return 1 if escaped else 0


def _listed(counts):
    return ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in counts.items())
