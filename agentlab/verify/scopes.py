"""Which rows a figure is about: the members and the period that the words give, or imply."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from agentlab.data.query import Key, Period
from agentlab.verify.clauses import Clause
from agentlab.verify.frames import Frame
from agentlab.verify.mentions import Labels, Mention
from agentlab.verify.questions import Fit, NotUnderstood, Option, Scope

_MOST_YEARS = 8


def member_options(frame: Frame, own: Clause) -> list[Option[Scope]]:
    """The figure's own members always hold. Those around it may or may not."""
    options = []
    for labels in label_choices(own):
        scope = Scope().with_members(labels)
        options += _with_inherited(scope, frame, own)
    return [_unless_added_up(option, frame, own) for option in options]


def _unless_added_up(option: Option[Scope], frame: Frame, own: Clause) -> Option[Scope]:
    """A figure beside several members may be about each, or about either."""
    groups = [
        labels for member in frame.sentence.all("member") for labels in member.labels.values()
    ]
    is_a_union = any(
        len(labels) > 1 and labels not in groups for labels in option.value.labels.values()
    )
    is_added_up = own.has("total", "share") and own.has("member") and not own.has("than")
    return (
        replace(option, fit=min(option.fit, Fit.PLAUSIBLE))
        if is_a_union and not is_added_up
        else option
    )


def label_choices(clause: Clause) -> list[Labels]:
    """`New York` may be the city or the state, unless the clause names one of the two."""
    named: set[Key] = {mention.column.name for mention in clause.mentions if mention.column}
    candidates: list[list[tuple[Key, tuple[str, ...]]]] = [
        [(key, labels) for key, labels in member.labels.items() if key in named]
        or list(member.labels.items())
        for member in clause.all("member")[:6]
    ]
    # Labels that differ only in punctuation are found together, yet may be meant one at a time.
    candidates = [
        [*each, *((key, (label,)) for key, labels in each if len(labels) > 1 for label in labels)]
        for each in candidates
    ]
    choices = []
    for combination in product(*(each[:3] for each in candidates)):
        choice: Labels = {}
        for key, labels in combination:
            choice[key] = tuple(dict.fromkeys((*choice.get(key, ()), *labels)))
        choices.append(choice)
    return sorted(choices, key=len)[:4]


def _with_inherited(scope: Scope, frame: Frame, own: Clause) -> list[Option[Scope]]:
    options = [Option(scope)]
    seen: set[Key] = {key for member in own.all("member") for key in member.labels}
    for clause, kept, dropped in _donors(frame, own, has_members=bool(scope.members)):
        choices = [
            {key: labels for key, labels in choice.items() if key not in seen}
            for choice in label_choices(clause)
        ]
        if not all(choices):
            continue
        seen.update(*choices)
        options = [
            Option(option.value.with_members(labels), min(option.fit, fit))
            for option in options
            for labels, fit in [*((choice, kept) for choice in choices), ({}, dropped)]
        ]
        options = sorted(options, key=lambda option: -option.fit)[:8]
    return options


def _donors(frame: Frame, own: Clause, *, has_members: bool) -> Iterator[tuple[Clause, Fit, Fit]]:
    """Each clause that may lend its members, with the fit of taking them and of not."""
    takes, may_take, leaves = (
        (Fit.PLAIN, Fit.STRAINED),
        (Fit.PLAIN, Fit.PLAUSIBLE),
        (Fit.STRAINED, Fit.PLAIN),
    )
    is_overall = own.has("overall") or (
        own.opener == "figure" and own.has("total") and not own.measures
    )
    for whole in frame.earlier:
        # In "A beat B, with $5", the figure is A's. In "ahead of B ($4)", it is B's.
        is_a_duel = whole.has("than") and not whole.figure and own.opener != "opens"
        clause = whole.before(whole.all("than")[0]) if is_a_duel else whole
        if not clause.has("member"):
            continue
        if is_overall or (has_members and not clause.opens_with("within")):
            yield (
                clause,
                *(leaves if is_overall and not own.measures else (Fit.PLAUSIBLE, Fit.PLAIN)),
            )
        else:
            yield clause, *(may_take if own.has("total") and clause.figure else takes)
        has_members = True
    refers_back = frame.sentence.has("refers_back") and not has_members
    is_fronted = not frame.earlier and own.opens_with("break", "to") and not has_members
    if is_fronted and frame.later:
        yield frame.later[0], *takes
    for title in frame.titles:
        is_about_one = len(title.all("member")) == 1 and not title.has("figure", "than")
        if is_about_one and not is_overall:
            yield title, *((Fit.PLAUSIBLE, Fit.PLAUSIBLE) if title.has("unknown") else takes)
        else:
            yield title, *leaves
    for clause in frame.last_sentence[-1:]:
        yield clause, *((Fit.PLAUSIBLE, Fit.PLAUSIBLE) if refers_back else leaves)
    for clause in frame.later[:1]:
        yield clause, *leaves


def period_options(
    frame: Frame, own: Clause, span: Period | None
) -> list[Option[tuple[Period, ...]]]:
    """No period at all is the empty tuple."""
    if own.has("all_time") and not own.has("date"):
        return [Option(())]
    sentence = [own, *frame.earlier]
    if not own.subjects and not frame.earlier and own.opens_with("break", "to"):
        sentence += frame.later[:1]
    titles = [title for title in frame.titles if _is_in_the_data(title, span)]
    dated = [clause for clause in (*sentence, *titles) if clause.has("date")]
    if span is None:
        if dated:
            raise NotUnderstood("the data has no dates")
        return [Option(())]
    years = list(range(span.last.year, span.first.year - 1, -1))[:_MOST_YEARS]
    if frame.sentence.has("this_year") and not frame.sentence.has("date"):
        return [Option((_year(years[0]),))]
    if not dated:
        said_before = [m.when for clause in frame.last_sentence for m in clause.all("date")]
        recalled = {when.year for when in said_before if when}
        options: list[Option[tuple[Period, ...]]] = [
            Option((_year(year),), Fit.PLAUSIBLE if year in recalled else Fit.STRAINED)
            for year in years
            if len(years) > 1
        ]
        return [Option(()), *options, *_strained_dates(frame.last_sentence + frame.later, years)]
    options = [_within(option, span) for option in _periods_of(dated[0], dated[1:], years)]
    if dated[0] is not own:
        options.append(Option((), Fit.STRAINED))
    others = [*dated[1:], *frame.later]
    return options + (_strained_dates(others, years) if dated[0] is not own else [])


def _within(option: Option[tuple[Period, ...]], span: Period) -> Option[tuple[Period, ...]]:
    """`May` is one month, if the data holds only one."""
    covered = tuple(period for period in option.value if period.overlap(span))
    return replace(option, value=covered or option.value)


def _is_in_the_data(title: Clause, span: Period | None) -> bool:
    """A title may bear the date of the report itself."""
    years = [m.when.year for m in title.all("date") if m.when and m.when.year]
    return span is not None and all(span.first.year <= year <= span.last.year for year in years)


def _strained_dates(clauses: list[Clause], years: list[int]) -> list[Option[tuple[Period, ...]]]:
    dated = [clause for clause in clauses if clause.has("date")][:2]
    options = [option for clause in dated for option in _periods_of(clause, [], years)]
    return [Option(option.value, Fit.STRAINED) for option in options]


def _periods_of(
    clause: Clause, around: list[Clause], years: list[int]
) -> list[Option[tuple[Period, ...]]]:
    dates = [mention for mention in clause.mentions if mention.when]
    whens = [mention.when for mention in dates if mention.when]
    parts = [when for when in whens if not when.is_year]
    stated = [when.year for when in whens if when.year]
    if parts and len(set(stated)) == 1:
        whens = parts
    around_years = [m.when.year for each in around for m in each.all("date") if m.when]
    year = next(filter(None, (*reversed(stated), *around_years)), None)
    is_a_range = len(whens) == 2 and is_a_date_range(clause, dates[0], dates[1])

    def periods(in_year: int) -> tuple[Period, ...]:
        found = [period for when in whens if (period := when.period(in_year))]
        if is_a_range and len(found) == 2 and found[0].first <= found[1].last:
            return (Period(found[0].first, found[1].last),)
        return tuple(found)

    if year is not None or len(years) == 1:
        found = periods(year or years[0])
        if not found:
            raise NotUnderstood("there is no such day")
        fit = Fit.PLAIN if len(found) == 1 or clause.has("total", "share") else Fit.PLAUSIBLE
        options = [Option(found, fit)]
        if parts and not stated:
            every_year = tuple(period for each in years for period in periods(each))
            options.append(Option(every_year, Fit.STRAINED))
        return options
    every_year = tuple(period for each in years for period in periods(each))
    each_year = [Option(periods(each), Fit.PLAUSIBLE) for each in years if periods(each)]
    return [Option(every_year), *each_year] if every_year else []


def is_a_date_range(clause: Clause, first: Mention, second: Mention) -> bool:
    link = clause.before(second).after(first)
    is_between = clause.before(first).ends_with("between")
    is_hyphenated = not link.mentions and second.start - first.end == 1
    return is_between or is_hyphenated or link.has("to", "dash")


def _year(year: int) -> Period:
    return Period.parse(str(year))
