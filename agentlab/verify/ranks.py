"""Claims with no figure: who leads, and what rose. They are reported only when understood."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from agentlab.data.query import Key, Period, TimeUnit
from agentlab.verify.answers import Answers
from agentlab.verify.claim import Claim
from agentlab.verify.doubts import may_be_narrowed, refuse_unclear_words
from agentlab.verify.frames import Frame
from agentlab.verify.mentions import Labels, Mention
from agentlab.verify.naming import find_naming
from agentlab.verify.questions import Fit, Kind, NotUnderstood, Option, Question, Scope
from agentlab.verify.readings import Reader
from agentlab.verify.verdicts import blank_claim

_MOST_RIVALS = 200
Outcome = tuple[Option[Question], bool, str]
"""A reading, whether the claim is true under it, and what the truth is."""


def judge_words(frame: Frame, answers: Answers) -> Claim | None:
    with suppress(NotUnderstood):
        own = frame.own
        if frame.sentence.has("vague", "few", "single") or own.has("than", "share"):
            return None
        if len(own.all("top", "bottom")) == 1:
            return _judge_rank(frame, answers)
        if len(own.all("rise", "fall")) == 1 and not frame.sentence.has("figure"):
            return _judge_direction(frame, answers)
    return None


def _judge_rank(frame: Frame, answers: Answers) -> Claim | None:
    own = frame.own
    if not own.has("member") and own.opener == "break" and len(frame.earlier) == 1:
        own = frame.earlier[0] + own  # "North is the region with the highest sales."
        frame = replace(frame, own=own, earlier=[])
    members, dates = own.all("member"), own.all("date")
    parts_of_a_year = [date for date in dates if date.when and not date.when.is_year]
    subjects = members + parts_of_a_year
    if len(subjects) != 1 or own.has("each", "every", "fall") or frame.passage.kind == "cell":
        return None
    wordless = replace(frame, own=own.without("figure"))
    kind: Kind = "growth" if own.has("rise") else "level"
    pick = min if own.has("bottom") else max

    def outcomes() -> Iterator[Outcome]:
        for option in _questions(wordless, kind, answers):
            key, label = _ranked_key(subjects[0], option.value.scope)
            rivals = _values_of_rivals(option.value, key, answers)
            if label in rivals and len(rivals) > 1:
                winner = pick(rivals, key=lambda name: rivals[name])
                yield option, rivals[label] == rivals[winner], winner

    return _verdict(wordless, subjects[0], "rank", list(outcomes()))


def _ranked_key(subject: Mention, scope: Scope) -> tuple[Key, str]:
    for key, labels in scope.labels.items():
        if key in subject.labels and len(labels) == 1:
            return key, labels[0]
    unit = scope.periods[0].unit if len(scope.periods) == 1 else None
    if subject.when and unit:
        return unit, unit.label_of(scope.periods[0].first)
    raise NotUnderstood("the ranking is not clear")


def _values_of_rivals(question: Question, key: Key, answers: Answers) -> dict[str, Decimal]:
    scope, quantity = question.scope, question.quantity
    if question.base is None and quantity.statistic is None and key in scope.labels:
        return answers.by_label(quantity.measure, scope.without(key), key)
    values = {name: answers.answer(each) for name, each in _rivals(question, key, answers)}
    return {name: value for name, value in values.items() if value is not None}


def _rivals(question: Question, key: Key, answers: Answers) -> Iterator[tuple[str, Question]]:
    """The same question about each member of the column, or each period of the year."""
    scope, base = question.scope, question.base
    if key in scope.labels:
        labels = answers.by_label(question.quantity.measure, Scope(), key)
        if len(labels) > _MOST_RIVALS:
            raise NotUnderstood("there are too many members to compare one by one")
        for label in labels:
            rival: Labels = {key: (label,)}
            rival_base = base and base.with_members(rival)
            yield label, replace(question, scope=scope.with_members(rival), base=rival_base)
    elif base is None and isinstance(key, TimeUnit):
        year = scope.during(TimeUnit.YEAR.period_of(scope.periods[0].first))
        for label in answers.by_label(question.quantity.measure, year, key):
            yield label, replace(question, scope=scope.during(Period.parse(label)))


def _judge_direction(frame: Frame, answers: Answers) -> Claim | None:
    own = frame.own
    dates = own.all("date")
    is_of_a_year = len(dates) == 1 and dates[0].when and dates[0].when.is_year
    if not is_of_a_year or frame.earlier or frame.later or not own.measures:
        return None
    word = own.all("rise", "fall")[0]
    every = [noun.column.name for noun in own.mentions if noun.column and not noun.holds_numbers]
    outcomes: list[Outcome] = []
    for option in _questions(
        replace(frame, own=own.without("each", "every")), "direction", answers
    ):
        questions = [option.value]
        if own.has("each", "every") and every:
            scope = option.value.scope.with_members({every[0]: ()})
            questions = [
                q for _, q in _rivals(replace(option.value, scope=scope), every[0], answers)
            ]
        changes = [change for change in map(answers.answer, questions) if change is not None]
        if changes:
            rises = word.is_a("rise")
            holds = all(change > 0 if rises else change < 0 for change in changes)
            outcomes.append((option, holds, "up" if rises == holds else "down"))
    return _verdict(frame, word, "direction", outcomes)


def _questions(frame: Frame, kind: Kind, answers: Answers) -> list[Option[Question]]:
    refuse_unclear_words(frame)
    naming = find_naming(replace(frame, titles=[]), None)
    # In "the top customer", the noun is what is ranked, and names no measure.
    is_the_ranked_noun = naming.word.is_a("customers") and not frame.own.has("count")
    if is_the_ranked_noun or naming.is_doubtful or may_be_narrowed(frame, naming):
        raise NotUnderstood("the measure is not clear")
    options = Reader(frame, naming, answers).questions([Option(kind)], None)
    return [option for option in options if option.value.quantity.over is None]


def _verdict(frame: Frame, word: Mention, kind: Kind, outcomes: list[Outcome]) -> Claim | None:
    """A rank is easily right by luck: its plain readings must all agree."""
    plain = [outcome for outcome in outcomes if outcome[0].fit is Fit.PLAIN]
    if not plain:
        return None
    option, _, truth = plain[0]
    claim = replace(blank_claim(frame, word), question=replace(option.value, kind=kind))
    if all(holds for _, holds, _ in plain):
        return replace(claim, verdict="verified", expected=truth)
    # "Sales" may be units or an average. A measure that is named exactly is the one meant.
    is_loose = not frame.own.has("revenue", "units", "profit")
    if any(
        holds and (is_loose or other.value.quantity == option.value.quantity)
        for other, holds, _ in outcomes
    ):
        return None
    return replace(claim, verdict="wrong", expected=truth)
