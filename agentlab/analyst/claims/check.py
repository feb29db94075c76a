"""Every claim of a Markdown report, judged against the totals of the data."""

from collections.abc import Iterator
from itertools import groupby

from agentlab.analyst.claims.amounts import judge_figures
from agentlab.analyst.claims.claim import Claim, Finding
from agentlab.analyst.claims.frames import Frame, after_sentence, frame_clauses
from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.mentions import Mention
from agentlab.analyst.claims.ranks import judge_ranks
from agentlab.analyst.claims.surroundings import Surroundings
from agentlab.analyst.claims.trends import judge_direction
from agentlab.analyst.sales import Sales
from agentlab.config import Language
from agentlab.figures.markdown import Passage, split_passages
from agentlab.figures.text import detect_language


def check_report(markdown: str, sales: Sales) -> list[Claim]:
    """In reading order. Years, ordinals and proposed targets are not claims."""
    ledger = Ledger(sales)
    passages = split_passages(markdown)
    surroundings = Surroundings(ledger, passages)
    main_language = detect_language(markdown)
    claims: list[Claim] = []
    for _, grouped in groupby(passages, key=lambda passage: passage.section):
        section = list(grouped)
        prose = " ".join(" ".join((*passage.headers, passage.text)) for passage in section[:200])
        claims += _check_section(section, surroundings, detect_language(prose, main_language))
    return sorted(claims, key=lambda claim: claim.start)


def _check_section(
    section: list[Passage], surroundings: Surroundings, lang: Language
) -> Iterator[Claim]:
    recent: tuple[Frame, int] | None = None
    block = None
    for passage in section:
        if surroundings.is_mere_label(passage):
            continue
        clauses = surroundings.clauses(passage.text, lang)
        setting = surroundings.of(passage)
        if recent:
            setting = after_sentence(
                setting, recent[0], clauses, same_block=recent[1] == passage.block
            )
        frames = frame_clauses(clauses, setting)
        position = setting.rank if passage.row or passage.block != block else None
        for mention, finding in _findings(frames, position, surroundings.ledger, lang):
            yield Claim.at(passage, mention.start, mention.end, finding)
        if frames and passage.kind == "sentence":
            recent = (
                next(
                    (
                        frame
                        for frame in reversed(frames)
                        if frame.clause.subject and not frame.clause.aside and not frame.is_start
                    ),
                    frames[0],
                ),
                passage.block,
            )
        block = passage.block


def _findings(
    frames: list[Frame], position: int | None, ledger: Ledger, lang: Language
) -> Iterator[tuple[Mention, Finding]]:
    yield from judge_ranks(frames, position, ledger)
    for frame in frames:
        yield from judge_direction(frame, ledger)
        yield from judge_figures(frame, ledger, lang)
