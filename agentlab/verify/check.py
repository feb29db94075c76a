"""Every claim of a Markdown report, judged against a dataset."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, fields, replace

from sqlglot import exp

from agentlab.data.dataset import Dataset
from agentlab.data.query import Key
from agentlab.figures.markdown import split_passages
from agentlab.verify.answers import Answers
from agentlab.verify.claim import Claim
from agentlab.verify.doubts import is_a_proposal
from agentlab.verify.frames import Frame, find_frames
from agentlab.verify.names import Names
from agentlab.verify.ranks import judge_words
from agentlab.verify.verdicts import Judgement, judge_figure, probable_slip
from agentlab.verify.vocabulary import language_of

_MOST_EXPLAINED = 200


@dataclass(frozen=True)
class Check:
    claims: tuple[Claim, ...]
    """In reading order."""
    other_reading: str | None = None
    """How the author seems to have read the data, if most figures fit it better that way."""


def check_text(markdown: str, dataset: Dataset) -> tuple[Claim, ...]:
    return check_report(markdown, dataset).claims


def check_report(markdown: str, dataset: Dataset) -> Check:
    answers = Answers(dataset)
    passages = split_passages(markdown)
    is_titled = bool(passages) and passages[0].kind == "heading"
    names = Names(answers, passages[0].text if is_titled else "")
    frames = find_frames(passages, names, language_of(markdown, "fr"))
    stating = [frame for frame in frames if not is_a_proposal(frame)]
    with_figures = [frame for frame in stating if frame.own.figure]
    was_cleaned = any(frame.own.has("cleaning") for frame in stating)
    claims = _judge_figures(with_figures, answers, was_cleaned)
    claims, other_reading = _under_other_readings(claims, with_figures, dataset, was_cleaned)
    claims = list(_with_slips(claims, with_figures, answers))
    if other_reading is None:
        claims += filter(None, (judge_words(frame, answers) for frame in stating))
    once_each = {claim.start: claim for claim in reversed(claims)}
    return Check(tuple(sorted(once_each.values(), key=lambda claim: claim.start)), other_reading)


def _judge_figures(frames: list[Frame], answers: Answers, was_cleaned: bool) -> list[Claim]:
    """A verified figure shows how to read its neighbours in the same column, list or paragraph."""
    answers.named = _named_labels(frames)
    judged: list[Judgement] = [
        judge_figure(frame, frame.own.figure, answers, was_cleaned=was_cleaned)
        for frame in frames
        if frame.own.figure
    ]
    confirmed = {
        _reading_among_neighbours(frame, each.claim)
        for frame, each in zip(frames, judged, strict=True)
        if each.claim.verdict == "verified"
    }
    return [
        each.if_confirmed
        if each.if_confirmed and _reading_among_neighbours(frame, each.if_confirmed) in confirmed
        else each.claim
        for frame, each in zip(frames, judged, strict=True)
    ]


def _named_labels(frames: list[Frame]) -> dict[Key, tuple[str, ...]]:
    named: defaultdict[Key, set[str]] = defaultdict(set)
    for frame in frames:
        for member in frame.sentence.all("member"):
            for key, labels in member.labels.items():
                named[key].update(labels)
    return {key: tuple(sorted(labels)) for key, labels in named.items()}


def _reading_among_neighbours(frame: Frame, claim: Claim) -> Hashable:
    passage, question = frame.passage, claim.question
    assert question is not None
    place = (passage.block, passage.column) if passage.kind == "cell" else passage.leads[:1]
    units = {period.unit for period in question.scope.periods}
    shape = (question.kind, question.quantity, *question.scope.labels, *units)
    return passage.section, place, shape


@dataclass(frozen=True)
class _WithEveryRow(Dataset):
    @property
    def sales(self) -> exp.Table:
        return self.all_rows


def _other_readings(dataset: Dataset) -> Iterator[tuple[str, Dataset]]:
    variants = [("", dataset)]
    if dataset.reading.left_out:
        values = {field.name: getattr(dataset, field.name) for field in fields(dataset)}
        reasons = ", ".join(each.reason for each in dataset.reading.left_out[:3])
        variants.append(
            (f"with the rows that are left out counted in ({reasons})", _WithEveryRow(**values))
        )
        yield variants[-1]
    # The recipe may have taken tax, discounts or refunds off the column that the author added up.
    revenue = dataset.roles.get("revenue")
    for column in dataset.columns:
        is_a_part = revenue and revenue not in dataset.columns and column.name in revenue.name
        if is_a_part and column.kind == "number":
            for wording, variant in variants:
                plain = replace(variant, roles={**dataset.roles, "revenue": column})
                yield f"with the plain sum of {column.name!r} as revenue {wording}".strip(), plain


def _under_other_readings(
    claims: list[Claim], frames: list[Frame], dataset: Dataset, was_cleaned: bool
) -> tuple[list[Claim], str | None]:
    wrong = [index for index, claim in enumerate(claims) if claim.verdict == "wrong"]
    for wording, variant in _other_readings(dataset) if wrong else ():
        others = _judge_figures(frames, Answers(variant), was_cleaned)
        fitting = [index for index in wrong if others[index].verdict == "verified"]
        counts = [sum(claim.verdict == "verified" for claim in each) for each in (claims, others)]
        is_the_authors = counts[1] > counts[0] and 2 * counts[1] > counts[0] + len(wrong)
        for index in fitting:
            claims[index] = replace(claims[index], reason=f"it is right {wording}")
        if fitting and is_the_authors:
            for index in wrong:
                claims[index] = others[index]
                if others[index].verdict == "verified":
                    reason = f"it is right {wording}"
                    claims[index] = replace(
                        others[index], verdict="unchecked", expected=None, reason=reason
                    )
            return claims, f"Most figures fit the data {wording}."
    return claims, None


def _with_slips(claims: list[Claim], frames: list[Frame], answers: Answers) -> Iterator[Claim]:
    explained = 0
    for claim, frame in zip(claims, frames, strict=True):
        figure = frame.own.figure and frame.own.figure.figure
        is_unexplained = claim.verdict == "wrong" and claim.reason is None
        if is_unexplained and figure and claim.question and explained < _MOST_EXPLAINED:
            explained += 1
            yield replace(claim, reason=probable_slip(figure, claim.question, answers))
        else:
            yield claim
