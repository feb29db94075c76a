"""Check a report as a whole, and mark in place what a model got wrong or could not show."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agentlab.analyst.agent.privacy import StandIns, letters
from agentlab.analyst.claims import Claim, check_report
from agentlab.analyst.claims.periods import covered
from agentlab.analyst.report.document import Block, Commentary, Draft, markdown_of
from agentlab.analyst.report.wording import Wording
from agentlab.analyst.sales import Cuboid, Sales

Standing = Literal["verified", "wrong", "unchecked", "from_code"]


@dataclass(frozen=True)
class Checks:
    """The figures of a report by verdict, before any was corrected or struck."""

    verified: int = 0
    wrong: int = 0
    unchecked: int = 0
    from_code: int = 0
    """Outside our facts, but printed by the model's code as it ran on the real table."""


def reviewed(
    blocks: Sequence[Block], draft: Draft, was_computed: Callable[[str], bool]
) -> tuple[str, Checks]:
    """The final Markdown. Only a model's text is ever altered: code's figures are the data."""
    markdown = markdown_of(blocks)
    claims = list(_claims(blocks, draft.sales))
    disputed = any(claim.verdict == "wrong" and not block.by_model for claim, block in claims)
    misread = disputed and _holds_under_neutral_names(draft)
    standings: Counter[str] = Counter()
    pieces, done = [], 0
    for claim, block in claims:
        standing: Standing = claim.verdict
        if not block.by_model and standing == "wrong" and misread:
            standing = "unchecked"
        if block.by_model and standing == "unchecked" and was_computed(claim.text):
            standing = "from_code"
        standings[standing] += 1
        is_sound = standing == "verified" and not _compares_unlike_months(claim)
        if block.by_model and not is_sound and claim.start >= done:
            written = markdown[claim.start : claim.end]
            pieces += [markdown[done : claim.start], _marked(written, claim, standing, draft.words)]
            done = claim.end
    return "".join(pieces) + markdown[done:], Checks(**standings)


def wrong_figures(blocks: Sequence[Block], sales: Sales) -> list[str]:
    """One line for each false statement of the model, with what is true."""
    return [
        f"- {claim.sentence} | {claim.text} → {claim.correction or claim.expected or '?'}"
        for claim, block in _claims(blocks, sales)
        if block.by_model and claim.verdict == "wrong"
    ]


def _holds_under_neutral_names(draft: Draft) -> bool:
    """A label such as "Total" or "50 %" can mislead the checker; a miscount would not go away."""
    # The checker has no totals for a column too large to keep whole, so it cannot judge its table.
    kept = [each for each in draft.sales.dimensions if each.name not in draft.sales.rankings]
    names = {each.name: f"Axis{letters(number)}" for number, each in enumerate(kept)}
    sales = StandIns(draft.sales, names).sales
    neutral = Sales(
        sales.reading,
        tuple(replace(each, name=names[each.name]) for each in kept),
        tuple(
            Cuboid(tuple(names.get(c, c) for c in one.columns), one.cells) for one in sales.cuboids
        ),
    )
    blocks = Draft.of(neutral, draft.words.lang).sections(Commentary())
    return all(claim.verdict != "wrong" for claim, _ in _claims(blocks, neutral))


def _claims(blocks: Sequence[Block], sales: Sales) -> Iterator[tuple[Claim, Block]]:
    following = iter(blocks)
    block, end = Block(""), 0
    for claim in check_report(markdown_of(blocks), sales):
        while claim.start >= end:
            block = next(following)
            end += len(markdown_of([block])) + 1
        if block.checked:
            yield claim, block


def _compares_unlike_months(claim: Claim) -> bool:
    """Growth from January to December is right as arithmetic, and may be nothing but season."""
    question = claim.question
    if question is None or question.kind != "growth" or question.base is None:
        return False
    later, earlier = (
        {label[5:7] for period in side.period for label in covered(period)}
        for side in (question, replace(question, scope=question.base))
    )
    return bool(later and earlier) and later != earlier


def _marked(written: str, claim: Claim, standing: Standing, words: Wording) -> str:
    if standing != "wrong":
        mark = "mark_unlike_months" if standing == "verified" else f"mark_{standing}"
        return f"{written} \\[{words(mark)}\\]"
    if claim.correction:
        return f"~~{written}~~ {claim.correction} \\[{words('mark_corrected')}\\]"
    return f"~~{written}~~ \\[{words('mark_struck')}\\]"
