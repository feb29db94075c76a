"""Whether each figure stands beside its own subject, criterion and year.

A figure's owner is known from its finding, so no grammar is parsed. Where the names around a figure
leave room for doubt, it is labelled; where they are another's, that is a fault.
"""

import re
from collections.abc import Iterator

from agentlab.dossier.evidence.cells import cell_figure, unit_line
from agentlab.dossier.evidence.record import (
    Evidence,
    language_in,
    spelled_out,
    table_labels,
    years_in,
)
from agentlab.dossier.prose.figures import Parsed
from agentlab.dossier.prose.parts import CLAUSE_END, Briefing, Fault, Figure
from agentlab.dossier.subjects import mentions, named_in
from agentlab.dossier.wording import wording
from agentlab.figures.terms import terms

_FOR = re.compile(r"(?:\s[\w'’]+){0,2}?\s(?:(?:for|at|pour|chez)\s|\()")


def check_subjects(sentence: Parsed, topic: list[str]) -> list[str]:
    """`topic` is whom the paragraph last named; returns it as this sentence leaves it."""
    subjects, words = sentence.briefing.subjects, wording(sentence.briefing.lang)
    position = 0
    if named := named_in(sentence.plain, subjects):
        topic = named if len(named) == 1 else []
    for figure in sentence.figures:
        owners = list(dict.fromkeys(source.subject for source in figure.sources))
        is_shared = figure.working and len(owners) > 1
        if len(subjects) < 2 or not owners or not set(owners) <= set(subjects) or is_shared:
            continue
        before = sentence.plain[position : figure.start]
        in_clause = named_in(CLAUSE_END.split(before)[-1], subjects)
        topic = in_clause if len(in_clause) == 1 else named_in(before, subjects) or topic
        position = figure.end
        # "$12 for Acme" names its owner as a label would.
        if link := _FOR.match(sentence.plain, figure.end):
            after = mentions(sentence.plain[link.end() :], subjects)
            if after and after[0].start == 0:
                topic, position = [after[0].subject], link.end() + after[0].end
        if topic and topic[0] not in owners:
            advice = f"“{_written(figure, sentence)}” is about {owners[0]}: name it alone before"
            sentence.faults.append(Fault("wrong_subject", advice, figure.end, owners[0]))
        elif not topic or not set(topic) <= set(owners):
            figure.labels.append(words["for"].format(topic[0] if topic else owners[0]))
        if topic and topic[0] in owners and not figure.working:
            figure.sources = [source for source in figure.sources if source.subject == topic[0]]
        topic = topic[1:] or topic  # "A and B charge $1 and $2."

    about = list(dict.fromkeys(finding.subject for finding in sentence.cited))
    if named and about and set(about) <= set(subjects) - set(named) and not sentence.faults:
        advice = f"it cites only findings about {about[0]}"
        sentence.faults.append(Fault("wrong_citation", advice, name=about[0]))
    return named_in(sentence.plain[position:], subjects) or topic


def check_criteria(sentence: Parsed) -> None:
    figures = [figure for figure in sentence.figures if figure.sources]
    starts = [0, *(figure.end for figure in figures)]
    ends = [*(figure.start for figure in figures), len(sentence.plain)]
    stretches = [set(terms(sentence.plain[a:b])) for a, b in zip(starts, ends, strict=True)]
    for index, figure in enumerate(figures):
        if figure.working:
            continue
        finding = figure.sources[0]
        is_last = index == len(figures) - 1
        near = stretches[index] | (stretches[index + 1] if is_last else set())
        own = {term for source in figure.sources for term in terms(source.criterion)}
        if _replaces_the_value(figure, sentence):
            advice = f"the finding's value is {finding.value}, not {_written(figure, sentence)}"
            sentence.faults.append(Fault("unsourced", advice, figure.end))
        elif own and not own & near and any(_rival_criteria(finding, near, sentence.briefing)):
            advice = f"“{_written(figure, sentence)}” is about {finding.criterion}"
            sentence.faults.append(Fault("wrong_criterion", advice, figure.end, finding.criterion))


def check_cells(sentence: Parsed) -> None:
    years = years_in(sentence.plain)
    # Where two cells hold the same figure, the sentence may mean either.
    cells = [
        (figure, max(figure.sources, key=lambda source: len(years & years_in(source.column))))
        for figure in sentence.figures
        if figure.sources and not figure.working
    ]
    given = years_in(" ".join(finding.column for _, finding in cells))
    for figure, finding in cells:
        dated = years & years_in(finding.excerpt.columns)
        if years_in(finding.column) and dated and dated.isdisjoint(given):
            advice = f"“{_written(figure, sentence)}” is in the column {finding.column}"
            sentence.faults.append(Fault("wrong_column", advice, figure.end, finding.column))
            continue
        labels = table_labels(finding, sentence.plain)
        # With figures of several years, only their labels say which is which.
        if len(given) > 1 and years_in(finding.column):
            labels.append(finding.column)
        figure.labels += [*labels, *_scale_label(figure, finding, sentence.briefing)]


def _scale_label(figure: Figure, finding: Evidence, briefing: Briefing) -> list[str]:
    """The table's unit line, beside a cell's digits that were typed without its scale."""
    if figure.typed is None or finding.cell is None:
        return []
    row, lang = finding.excerpt, briefing.lang
    cell = cell_figure(row, finding.cell, language_in(row, lang), lang)
    if cell is None or abs(cell.readings[-1].value) < 100 * abs(figure.typed.value):
        return []
    return [unit_line(row) or finding.column] if figure.typed.value else []


def _replaces_the_value(figure: Figure, sentence: Parsed) -> bool:
    """Whether the writer took another figure of the finding's sentence, and left its value out."""
    typed, finding = figure.typed, figure.sources[0]
    if typed is None or typed.unit is None or finding.figure is None or finding.excerpt.cells:
        return False
    if not typed.is_comparable(finding.figure):
        return False
    stated = [other.typed for other in sentence.figures if finding in other.sources]
    values = [source.figure for source in figure.sources if source.figure]
    return not any(
        one is None or one.restates(value) or one.digits == value.digits
        for one in stated
        for value in values
    )


def _rival_criteria(finding: Evidence, near: set[str], briefing: Briefing) -> Iterator[str]:
    """The criteria named near a figure, in words that its own source does not use."""
    foreign = near - set(terms(f"{spelled_out(finding.excerpt)} {finding.excerpt.context}"))
    alike = {
        other.criterion
        for other in briefing.findings
        if other.figure and finding.figure and other.figure.is_comparable(finding.figure)
    }
    for criterion in briefing.criteria:
        words = set(terms(criterion))
        share = len(words & foreign) / len(words) if words else 0
        if share > 0.5 or (share == 0.5 and criterion in alike):
            yield criterion


def _written(figure: Figure, sentence: Parsed) -> str:
    return sentence.text[figure.start : figure.end]
