"""The verdicts of `verify`, each with what the figure was taken to mean."""

from decimal import Decimal

from rich.padding import Padding
from rich.text import Text

from agentlab.data.dataset import Reading
from agentlab.data.query import REVENUE, UNITS
from agentlab.figures.formatting import format_number
from agentlab.render.console import notice, out, plain, print_json
from agentlab.verify import Claim, Verdict
from agentlab.verify.questions import Question
from agentlab.verify.wording import describe

_STYLES: dict[Verdict, str] = {"verified": "green", "wrong": "bold red", "unchecked": "yellow"}
_WORST_FIRST: tuple[Verdict, ...] = ("wrong", "unchecked", "verified")
_UNITS = {"share": "%", "growth": "%", "points": " points", "ratio": "x"}
_SIGNED = ("difference", "growth", "points")
_JSON_NAMES = {REVENUE: "amount", UNITS: "quantity"}
_EXCERPT = 70


def show_verification(
    claims: tuple[Claim, ...],
    reading: Reading,
    other_reading: str | None,
    *,
    show_all: bool,
    as_json: bool,
) -> None:
    counts = {verdict: sum(claim.verdict == verdict for claim in claims) for verdict in _STYLES}
    notes = [note.en for note in (*reading.warnings, *reading.notes)]
    if as_json:
        print_json(
            {
                "claims": [_as_json(claim) for claim in claims],
                "checks": counts,
                "reading": {"rows": reading.rows, "measure": reading.measure, "notes": notes},
                "other_reading": other_reading,
            }
        )
        return
    revenue = f", with {reading.measure!r} as revenue" if reading.measure else ""
    for line in (f"{reading.source}: {reading.rows:,} rows{revenue}.", *notes):
        notice(line, "dim")
    for claim in claims:
        is_said_once = claim.verdict == "unchecked" and claim.question and other_reading
        if show_all or (claim.verdict != "verified" and not is_said_once):
            _show_claim(claim)
    if other_reading:
        out.print(plain(f"{other_reading} Those figures are left unchecked.", "yellow"))
    if not claims:
        out.print(plain("No claim found.", "yellow"))
        return
    worst = next(verdict for verdict in _WORST_FIRST if counts[verdict])
    summary = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    out.print(plain(f"{summary}.", _STYLES[worst]))


def _show_claim(claim: Claim) -> None:
    verdict = (claim.verdict, _STYLES[claim.verdict])
    title = Text.assemble(f"line {claim.line}  ", verdict, "  ", plain(claim.text, "bold"))
    if claim.verdict == "wrong":
        title += plain(f"  →  {claim.correction or _expected(claim)}", "bold green")
    out.print(title)
    details = [plain(_excerpt(claim))]
    if claim.question:
        details.append(plain(f"Read as: {describe(claim.question)}", "dim"))
    if claim.reason:
        label = "Probably" if claim.verdict == "wrong" else "Why"
        details.append(plain(f"{label}: {claim.reason}", "dim"))
    for detail in details:
        out.print(Padding(detail, (0, 0, 0, 2), expand=False))
    out.print()


def _excerpt(claim: Claim) -> str:
    at = max(claim.sentence.find(claim.text), 0)
    start, end = max(at - 2 * _EXCERPT, 0), at + len(claim.text) + _EXCERPT
    opening = "…" if start > 0 else ""
    ending = "…" if end < len(claim.sentence) else ""
    return opening + claim.sentence[start:end] + ending


def _expected(claim: Claim) -> str:
    if not isinstance(claim.expected, Decimal) or claim.question is None:
        return str(claim.expected)
    kind = claim.question.kind
    decimals = 2 if claim.expected % 1 else 0
    figure = format_number(claim.expected, "en", decimals, signed=kind in _SIGNED)
    return figure + _UNITS.get(kind, "")


def _as_json(claim: Claim) -> dict[str, object]:
    expected = claim.expected
    return {
        "line": claim.line,
        "text": claim.text,
        "verdict": claim.verdict,
        "expected": float(expected) if isinstance(expected, Decimal) else expected,
        "correction": claim.correction,
        "reason": claim.reason,
        "sentence": _excerpt(claim),
        "start": claim.start,
        "end": claim.end,
        "read_as": claim.question and _question_as_json(claim.question),
    }


def _question_as_json(question: Question) -> dict[str, object]:
    measure = question.quantity.measure
    return {
        "kind": question.kind,
        "measure": _JSON_NAMES.get(measure, str(measure)),
        "members": question.members,
        "period": question.period,
        "words": describe(question),
    }
