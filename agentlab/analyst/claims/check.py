"""Every claim of a Markdown report, judged against the totals of the data."""

from collections.abc import Iterator
from itertools import groupby

from agentlab.analyst.claims.claim import UNCHECKED, Claim
from agentlab.analyst.claims.context.frames import Frame
from agentlab.analyst.claims.context.labels import MOST_WORDS, Reader, Setting, under_titles
from agentlab.analyst.claims.context.sentences import after_sentence, frame_clauses
from agentlab.analyst.claims.context.tables import Table
from agentlab.analyst.claims.ledger import Ledger
from agentlab.analyst.claims.meaning.ranks import find_ranks
from agentlab.analyst.claims.parsing.clauses import split_clauses
from agentlab.analyst.claims.verdicts.amounts import judge_figures
from agentlab.analyst.claims.verdicts.places import judge_rank
from agentlab.analyst.claims.verdicts.trends import judge_direction
from agentlab.analyst.sales import Sales
from agentlab.config import Language
from agentlab.figures.markdown import Passage, split_passages
from agentlab.figures.text import detect_language


def check_report(markdown: str, sales: Sales) -> list[Claim]:
    """In reading order. Years, ordinals and proposed targets are not claims."""
    reader = Reader(Ledger(sales))
    main_language = detect_language(markdown)
    claims: list[Claim] = []
    for _, grouped in groupby(split_passages(markdown), key=lambda passage: passage.section):
        section = list(grouped)
        prose = " ".join(" ".join((*passage.headers, passage.text)) for passage in section[:200])
        claims += _check_section(section, reader, detect_language(prose, main_language))
    return sorted(claims, key=lambda claim: claim.start)


def _check_section(section: list[Passage], reader: Reader, lang: Language) -> Iterator[Claim]:
    ledger = reader.ledger
    previous: list[Frame] = []
    previous_block = None
    for passage, setting in _settings(section, reader):
        mentions = reader.mentions(passage.text, lang)
        if len(mentions) > MOST_WORDS:
            yield from (Claim.at(passage, word, UNCHECKED) for word in mentions if word.number)
            continue
        clauses = split_clauses(mentions)
        same_block = passage.block == previous_block
        if previous:
            setting = after_sentence(setting, previous, clauses, same_block=same_block)
        frames = frame_clauses(clauses, setting, reader.latest_year)
        for rank in find_ranks(frames, None if same_block else setting.rank):
            yield Claim.at(passage, rank.name, judge_rank(rank, ledger))
        for frame in frames:
            judged = (*judge_direction(frame, ledger), *judge_figures(frame, ledger, lang))
            yield from (Claim.at(passage, mention, finding) for mention, finding in judged)
        if passage.kind == "sentence":
            previous, previous_block = frames, passage.block


def _settings(section: list[Passage], reader: Reader) -> Iterator[tuple[Passage, Setting]]:
    for _, grouped in groupby(section, key=lambda passage: passage.block):
        block = list(grouped)
        setting = under_titles(block[0], reader)
        if block[0].kind == "cell":
            table = Table(block, reader)
            cells = (cell for cell in block if not table.is_mere_label(cell))
            yield from ((cell, table.around(cell, setting)) for cell in cells)
        else:
            yield from ((passage, setting) for passage in block)
