"""Check a report as a whole, and mark in place what a model got wrong or could not show."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from agentlab.analyst.claims import Claim, check_report
from agentlab.analyst.report.document import Block, markdown_of
from agentlab.analyst.report.wording import Wording
from agentlab.analyst.sales import Sales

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
    blocks: Sequence[Block], sales: Sales, words: Wording, was_computed: Callable[[str], bool]
) -> tuple[str, Checks]:
    """The final Markdown. Only a model's text is ever altered: code's figures are the data."""
    markdown = markdown_of(blocks)
    standings: Counter[str] = Counter()
    pieces, done = [], 0
    for claim, block in _claims(blocks, sales):
        standing: Standing = claim.verdict
        if block.by_model and standing == "unchecked" and was_computed(claim.text):
            standing = "from_code"
        standings[standing] += 1
        if block.by_model and standing != "verified" and claim.start >= done:
            written = markdown[claim.start : claim.end]
            pieces += [markdown[done : claim.start], _marked(written, claim, standing, words)]
            done = claim.end
    return "".join(pieces) + markdown[done:], Checks(**standings)


def wrong_figures(blocks: Sequence[Block], sales: Sales) -> list[str]:
    """One line for each false statement of the model, with what is true."""
    return [
        f"- {claim.sentence} | {claim.text} → {claim.correction or claim.expected or '?'}"
        for claim, block in _claims(blocks, sales)
        if block.by_model and claim.verdict == "wrong"
    ]


def _claims(blocks: Sequence[Block], sales: Sales) -> Iterator[tuple[Claim, Block]]:
    following = iter(blocks)
    block, end = Block(""), 0
    for claim in sorted(check_report(markdown_of(blocks), sales), key=lambda claim: claim.start):
        while claim.start >= end:
            block = next(following)
            end += len(markdown_of([block])) + 1
        if block.checked:
            yield claim, block


def _marked(written: str, claim: Claim, standing: Standing, words: Wording) -> str:
    if standing != "wrong":
        return f"{written} \\[{words(f'mark_{standing}')}\\]"
    if claim.correction:
        return f"~~{written}~~ {claim.correction} \\[{words('mark_corrected')}\\]"
    return f"~~{written}~~ \\[{words('mark_struck')}\\]"
