"""Ranks and superlatives: `the best month`, `ferme la marche`, `followed by`, a ranked list."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from agentlab.analyst.claims import periods
from agentlab.analyst.claims.claim import UNCHECKED, Finding
from agentlab.analyst.claims.clauses import merged
from agentlab.analyst.claims.doubts import is_obscure, is_proposal
from agentlab.analyst.claims.frames import Frame
from agentlab.analyst.claims.ledger import TIME, Ledger, Question, Scope, without
from agentlab.analyst.claims.measures import measures
from agentlab.analyst.claims.mentions import Mention, any_says
from agentlab.analyst.claims.scopes import comparisons, dated, widened
from agentlab.analyst.claims.vocabulary import DOWN, SUPERLATIVES, Cue

_CHANGES = (Cue.RISE, Cue.FALL, Cue.ROSE, Cue.FELL, Cue.CHANGE)


@dataclass(frozen=True)
class _Rank:
    frame: Frame
    """The clause that says what is ranked, with the scope in which it is."""
    name: Mention
    position: int = 1
    from_bottom: bool = False
    in_order: bool = False
    """Whether several names come in order, rather than sharing the places."""
    at_most: bool = False
    """`Ahead of X` stays true if X is further down."""


def judge_ranks(
    frames: list[Frame], position: int | None, ledger: Ledger
) -> Iterator[tuple[Mention, Finding]]:
    """`position` is that of the passage in a ranked list or table."""
    last: _Rank | None = None
    for frame in frames:
        rank = _stated(frame, frames) or (
            _continued(last, frame) if last else _listed(frame, position)
        )
        if rank and not is_proposal(frame):
            last = rank
            yield rank.name, UNCHECKED if is_obscure(frame) else _judge(rank, ledger)


def _stated(frame: Frame, frames: list[Frame]) -> _Rank | None:
    clause = frame.clause
    words = clause.words + (frame.setting.labels if not frame.earlier else ())
    marks = [
        word for word in words if word.says(*SUPERLATIVES) or (word.ordinal and not word.number)
    ]
    if (
        not marks
        or clause.says(Cue.VAGUE, Cue.NOT, Cue.GAP)
        or any(clause.is_base(n) for n, word in enumerate(clause.words) if word in marks)
    ):
        return None
    index = len(frame.earlier)
    is_label = (
        index + 1 < len(frames)
        and not clause.figures
        and (opener := frames[index + 1].clause.opener)
        and opener.text in ":(—–-"
    )
    around = [
        frame,
        *frames[index + 1 : index + 2] * bool(is_label),
        *reversed(frame.earlier),
        *frames[index + 1 : index + 2],
    ]
    nouns = sorted(
        (word for word in words if word.noun and not word.says(Cue.ARTICLE) and not word.number),
        key=lambda word: abs(word.start - marks[0].start),
    )
    for noun in [word.noun for word in nouns] + [None]:
        for near in around:
            names = [
                name for name in near.clause.roles["subject"] if _is_ranked(name, noun, marks[0])
            ]
            if names:
                name = min(names, key=lambda name: _remoteness(near, name, marks[0]))
                if (
                    noun is None
                    and name.axis == TIME
                    and nouns
                    and nouns[0].noun not in periods.GRAINS
                ):
                    return None
                size = next(
                    (
                        word.count
                        for word in words
                        if word.count and abs(word.start - marks[0].start) < 12
                    ),
                    None,
                )
                if size and size != len(name.items):
                    return None
                scope = (
                    merged(frame.scope, near.scope, keep_narrow=True)
                    if len(near.earlier) > index
                    else frame.scope
                )
                position = next((word.ordinal for word in marks if word.ordinal), 1)
                return _Rank(
                    replace(frame, scope=scope), name, position, any_says(marks[:2], Cue.BOTTOM)
                )
    return None


def _is_ranked(name: Mention, noun: str | None, mark: Mention) -> bool:
    if name.axis != TIME:
        return noun in (None, name.axis)
    grain = periods.grain(periods.ends(name.items[0])[0])
    return noun == grain or (
        noun is None
        and (grain not in ("year", "span") or (grain == "year" and mark.says(Cue.PEAK)))
    )


def _remoteness(frame: Frame, name: Mention, mark: Mention) -> tuple[bool, ...]:
    """A peak is a period; otherwise the subject is a member, and not one that sets the scene."""
    is_time = name.axis == TIME
    is_year = is_time and periods.grain(name.items[0]) == "year"
    return is_year, mark.says(Cue.PEAK) and not is_time, frame.clause.is_place(name), is_time


def _continued(last: _Rank, frame: Frame) -> _Rank | None:
    """`..., ahead of A and B`, or `...; in value, it is A`."""
    clause = frame.clause
    names = [word for word in clause.words if word.axis == last.name.axis]
    if not names or (
        names[0].axis == TIME
        and not _is_ranked(names[0], periods.grain(last.name.items[0]), names[0])
    ):
        return None
    follows = clause.opener is not None and clause.opener.says(Cue.FOLLOWED)
    is_ahead = (
        clause.words[0].says(Cue.LESS if last.from_bottom else Cue.MORE)
        and names[0] in clause.roles["base"]
    )
    goes_on = (
        last.in_order
        and clause.opener is not None
        and (clause.opener.says(Cue.AND) or clause.opener.text == ",")
        and all(
            word.axis
            or word.number
            or word.noun
            or word.says(Cue.ARTICLE, Cue.OF, Cue.TO)
            or word.text == "."
            for word in clause.words
        )
    )
    if follows or is_ahead or goes_on:
        position = last.position + len(last.name.items)
        return replace(
            last,
            name=names[0],
            position=position,
            in_order=True,
            at_most=is_ahead or (goes_on and last.at_most),
        )
    turn = clause.words + (
        frame.earlier[-1].clause.words
        if frame.earlier and not frame.earlier[-1].clause.subject
        else ()
    )
    names_measure = any_says(turn, Cue.AMOUNT, Cue.QUANTITY) and any_says(turn, Cue.WITHIN)
    is_bare = not any(
        word.unknown or word.number or word.says(*_CHANGES, Cue.THAN) for word in turn
    )
    if (
        names_measure
        and is_bare
        and not any(
            later.figures for later in frame.later[:1] if later.opener and later.opener.text == ":"
        )
    ):
        return replace(last, frame=frame, name=names[0])
    return None


def _listed(frame: Frame, position: int | None) -> _Rank | None:
    names = frame.clause.roles["subject"]
    if position is None or frame.earlier or not names:
        return None
    return _Rank(frame, names[0], position, any_says(frame.setting.titles[:8], Cue.BOTTOM))


def _judge(rank: _Rank, ledger: Ledger) -> Finding:
    """A rank may be right by luck, so all its readings must agree."""
    findings = [
        finding
        for question in _questions(rank, ledger)
        if (finding := _place(rank, question, ledger))
    ]
    if not findings:
        return UNCHECKED
    agree = all(finding.verdict == findings[0].verdict for finding in findings)
    return findings[0] if agree else Finding("unchecked", findings[0].question)


def _questions(rank: _Rank, ledger: Ledger) -> Iterator[Question]:
    frame, name = rank.frame, rank.name
    assert name.axis
    words = frame.clause.words + frame.setting.labels
    options = measures(frame, None)
    amounts = [
        word.number.currency
        for one in (frame.clause, *frame.later[:1])
        for word in one.figures
        if word.number
    ]
    if any_says(words, Cue.SOLD) and not any_says(words, Cue.QUANTITY) and any(amounts):
        options = options[-1:]
    elif not any_says(
        frame.close + frame.said_before + frame.setting.titles,
        Cue.AMOUNT,
        Cue.SOLD,
        Cue.QUANTITY,
        Cue.PRICE,
        Cue.BASKET,
        Cue.ORDERS,
    ) and any_says(
        [w for one in frame.later[:1] if one.figures for w in one.after[:1]], Cue.QUANTITY
    ):
        options = [options[-1]._replace(fair=True)] if options else []
    elif not any_says(words, Cue.SOLD):
        options = options[:1]
    scope = (
        merged(frame.scope, {name.axis: name.items})
        if name.axis != TIME
        else {**frame.scope, TIME: periods.narrowed(frame.scope.get(TIME, ()), name.items)}
    )
    changes = any_says(
        [
            word
            for word in words
            if not frame.clause.figures
            or word in frame.clause.before
            or word in frame.setting.labels
        ],
        *_CHANGES,
    )
    per = periods.grain(periods.ends(name.items[0])[0]) if name.axis == TIME else name.axis
    for measure, fair in options:
        for one in dated(scope, ledger):
            if not fair or not one.fair:
                continue
            if not changes:
                yield Question("rank", measure, one.value, None, per)
                continue
            for pair in list(
                comparisons(
                    replace(frame, base={TIME: frame.base[TIME]} if TIME in frame.base else {}),
                    one.value,
                    ledger,
                )
            )[:1]:
                yield Question("rank", measure, *pair.value, per)


def _place(rank: _Rank, question: Question, ledger: Ledger) -> Finding | None:
    axis, per = rank.name.axis or "", question.per or ""
    named = question.scope[axis]
    if axis == TIME:
        named = tuple(
            dict.fromkeys(unit for period in named for unit in ledger.units({TIME: (period,)}, per))
        )
    outcomes = []
    falls = question.base is not None and any_says(
        rank.frame.clause.words + rank.frame.setting.labels, *DOWN
    )
    for kind in _kinds(rank, question):
        for pool in _pools(rank, question):
            base = None if question.base is None else without(question.base, axis)
            order = list(ledger.by_member(Question(kind, question.measure, pool, base), per))
            order = order[::-1] if rank.from_bottom != falls else order
            if (
                not set(named) <= set(order)
                or not named
                or periods.is_undated(question.scope.get(TIME, ("",))[0])
            ):
                return None
            due = order[rank.position - 1 : rank.position - 1 + len(named)]
            holds = list(named) == due if rank.in_order else set(named) == set(due)
            is_below = rank.at_most and all(order.index(one) >= rank.position - 1 for one in named)
            outcomes.append(("verified" if holds else "unchecked" if is_below else "wrong", due))
    verdict, due = outcomes[0]
    if any(other != verdict for other, _ in outcomes) or verdict == "unchecked":
        return Finding("unchecked", question)
    return Finding("verified" if verdict == "verified" else "wrong", question, ", ".join(due))


def _kinds(rank: _Rank, question: Question) -> list[str]:
    if question.base is None:
        return ["level"]
    clause = rank.frame.clause
    figures = [
        word.number
        for one in (clause, *rank.frame.later[:1])
        for word in one.figures
        if word.number
    ]
    return ["difference"] if figures and not figures[0].is_percent else ["growth"]


def _pools(rank: _Rank, question: Question) -> list[Scope]:
    """A month is ranked within its year or within all the data; the text may say which."""
    if rank.name.axis != TIME:
        return [without(question.scope, rank.name.axis or "")]
    frame = rank.frame
    words = frame.clause.words + frame.said_before + frame.setting.labels
    named = [
        word.items
        for word in words
        if word.axis == TIME
        and word is not rank.name
        and periods.holds(word.items, question.scope[TIME])
        and word.items != question.scope[TIME]
    ]
    if named:
        return [{**question.scope, TIME: named[0]}]
    if (
        any_says(words, Cue.YEARLY)
        or periods.is_undated(rank.name.items[0])
        or TIME in frame.setting.scope
    ):
        return [widened(question.scope)]
    return [widened(question.scope), without(question.scope, TIME)]
