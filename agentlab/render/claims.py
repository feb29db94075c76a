"""The verdicts of `verify`, each with what the figure was taken to mean."""

from decimal import Decimal

from rich.padding import Padding
from rich.text import Text

from agentlab.analyst.claims import Claim, Question, Verdict
from agentlab.analyst.claims.scope import Scope
from agentlab.analyst.sales import Reading
from agentlab.figures.formatting import format_number
from agentlab.render.console import notice, out, plain, print_json

_STYLES: dict[Verdict, str] = {"verified": "green", "wrong": "bold red", "unchecked": "yellow"}
_UNITS = {"share": "%", "growth": "%", "contribution": "%", "points": " points", "ratio": "x"}
_CHANGES = ("difference", "growth", "points", "price_effect", "volume_effect")
_MOST_NAMED = 4
_EXCERPT = 70


def show_verification(
    claims: tuple[Claim, ...], reading: Reading, *, show_all: bool, as_json: bool
) -> None:
    counts = {verdict: sum(claim.verdict == verdict for claim in claims) for verdict in _STYLES}
    if as_json:
        notes = [note.en for note in reading.notes]
        read = {"rows": reading.rows, "measure": reading.measure, "notes": notes}
        print_json({"claims": list(map(_as_json, claims)), "checks": counts, "reading": read})
        return
    notice(f"{reading.source}: {reading.rows:,} rows, adding up {reading.measure!r}.", "dim")
    for note in reading.notes:
        notice(note.en, "dim")
    for claim in claims:
        if show_all or claim.verdict != "verified":
            _show_claim(claim, reading)
    summary = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    worst: Verdict = (
        "wrong" if counts["wrong"] else "unchecked" if counts["unchecked"] else "verified"
    )
    out.print(
        plain(
            f"{summary}." if claims else "No claim found.", _STYLES[worst] if claims else "yellow"
        )
    )


def _show_claim(claim: Claim, reading: Reading) -> None:
    style = _STYLES[claim.verdict]
    title = Text.assemble(
        f"line {claim.line}  ", (claim.verdict, style), "  ", plain(claim.text, "bold")
    )
    if claim.verdict == "wrong":
        title += plain(f"  →  {claim.correction or _expected(claim)}", "bold green")
    out.print(title)
    meaning = (
        _describe(claim.question, reading) if claim.question else "nothing that the data holds"
    )
    for detail in (plain(_excerpt(claim)), plain(f"Read as: {meaning}", "dim")):
        out.print(Padding(detail, (0, 0, 0, 2), expand=False))
    out.print()


def _excerpt(claim: Claim) -> str:
    at = max(claim.sentence.find(claim.text), 0)
    start, end = max(at - 2 * _EXCERPT, 0), at + len(claim.text) + _EXCERPT
    return "…" * (start > 0) + claim.sentence[start:end] + "…" * (end < len(claim.sentence))


def _expected(claim: Claim) -> str:
    if not isinstance(claim.expected, Decimal) or claim.question is None:
        return str(claim.expected)
    kind = claim.question.kind
    decimals = 2 if claim.expected % 1 else 0
    return format_number(claim.expected, "en", decimals, signed=kind in _CHANGES) + _UNITS.get(
        kind, ""
    )


def _describe(question: Question, reading: Reading) -> str:
    """`growth of revenue, North, 2025, against North, 2024`"""
    columns = {"amount": reading.measure, "quantity": reading.quantity}
    measure = columns.get(question.measure) or question.measure
    kind = question.kind.replace("_", " ")
    per = f" per {question.per}" if question.per else ""
    what = f"{measure}{per}" if kind == "level" else f"{kind} of {measure}{per}"
    link = "out of" if kind == "share" else "against"
    base = "" if question.base is None else f" {link} {_where(question.base)}"
    return f"{what} for {_where(question.scope)}{base}"


def _where(scope: Scope) -> str:
    named = (
        " + ".join(item or "unlabelled" for item in items)
        if len(items) <= _MOST_NAMED
        else f"{items[0]} + … + {items[-1]}"
        for _, items in sorted(scope.items(), reverse=True)
    )
    return f"[{', '.join(named) or 'all'}]"


def _as_json(claim: Claim) -> dict[str, object]:
    question = claim.question
    expected = claim.expected
    return {
        "line": claim.line,
        "text": claim.text,
        "verdict": claim.verdict,
        "expected": float(expected) if isinstance(expected, Decimal) else expected,
        "correction": claim.correction,
        "sentence": _excerpt(claim),
        "start": claim.start,
        "end": claim.end,
        "read_as": question
        and {
            "kind": question.kind,
            "measure": question.measure,
            "members": question.members,
            "period": question.period,
        },
    }
