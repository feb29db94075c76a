"""What a reader must know of how the data was read."""

from collections.abc import Iterator

from agentlab.analyst.findings.targets import Attainment
from agentlab.analyst.sentences import Sentence
from agentlab.analyst.survey import Survey
from agentlab.analyst.timeline import span_of
from agentlab.analyst.wording import Wording
from agentlab.data.query import Period

# One row dominates when it is a tenth of the total and far above the usual row.
_DOMINANT_SHARE = 0.1
_DOMINANT_MULTIPLE = 20


def scope(survey: Survey, words: Wording) -> Sentence:
    if survey.timeline is None:
        return Sentence()
    timeline, days = survey.timeline, Period(survey.days[0], survey.days[-1])
    steps = span_of(timeline.steps)
    is_whole = timeline.steps_a_year and not timeline.incomplete and steps.overlap(days) == days
    return words("report.scope", during=words.span(steps if is_whole else days))


def warnings(survey: Survey, words: Wording, attainment: Attainment | None) -> Iterator[Sentence]:
    recipe, total = survey.dataset.recipe, survey.total
    for note in survey.dataset.reading.warnings:
        yield Sentence((getattr(note, words.lang),))
    if recipe.where:
        yield words("reading.filtered", conditions=" ; ".join(recipe.where))
    if attainment and attainment.unmatched:
        yield words("reading.unmatched", members=", ".join(attainment.unmatched))
    if total.revenue < 0:
        yield words("reading.negative")
    largest, revenue = float(survey.largest_row), float(total.revenue)
    if largest > max(_DOMINANT_SHARE, _DOMINANT_MULTIPLE / max(total.rows, 1)) * revenue > 0:
        yield words("reading.dominant_row", amount=words.money(largest))


def notes(survey: Survey, words: Wording, attainment: Attainment | None) -> Iterator[str]:
    reading = survey.dataset.reading
    yield words.plain("reading.source", source=reading.source, rows=words.number(reading.rows))
    yield from (getattr(note, words.lang) for note in reading.notes)
    if reading.currency is None:
        yield words.plain("reading.no_currency")
    if survey.undated:
        yield words.plain("reading.undated", amount=words.exact_money(survey.undated))
    if attainment:
        yield words.plain("reading.targets")
