"""The questions that a figure may answer: a level, a share, or a comparison."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product

from agentlab.data.query import Period, TimeUnit, is_total
from agentlab.figures.numbers import Number
from agentlab.verify.answers import Answers
from agentlab.verify.clauses import Clause
from agentlab.verify.frames import Frame
from agentlab.verify.mentions import Mention
from agentlab.verify.naming import Naming
from agentlab.verify.quantities import find_quantities
from agentlab.verify.questions import Fit, Kind, NotUnderstood, Option, Question, Scope
from agentlab.verify.scopes import (
    is_a_date_range,
    label_choices,
    member_options,
    period_options,
)

Pair = tuple[Scope, Scope | None]
CHANGES = ("rise", "fall", "change", "gap", "year_on_year", "period_before")
_COMPARED: tuple[Kind, ...] = ("growth", "difference", "ratio", "points", "direction")


@dataclass(frozen=True)
class Reader:
    frame: Frame
    naming: Naming
    answers: Answers

    def questions(self, kinds: list[Option[Kind]], number: Number | None) -> list[Option[Question]]:
        """The best fits first. A reading that strains the words in several ways is none."""
        found: dict[Question, Fit] = {}
        dataset = self.answers.dataset
        for kind in kinds:
            for pair in self._pairs(kind.value):
                scope, base = pair.value
                for quantity in find_quantities(self.naming, self.frame, scope, number, dataset):
                    fits = (kind.fit, pair.fit, quantity.fit)
                    is_summed = is_total(quantity.value.measure) and not quantity.value.statistic
                    is_far_fetched = (
                        kind.value != "level" and quantity.fit is Fit.STRAINED and not is_summed
                    )
                    if (
                        is_far_fetched
                        or fits.count(Fit.STRAINED) > 1
                        or (kind.value == "share" and not is_summed)
                    ):
                        continue
                    question = Question(kind.value, quantity.value, scope, base)
                    found[question] = max(found.get(question, Fit.STRAINED), min(fits))
        return sorted((Option(*each) for each in found.items()), key=lambda each: -each.fit)

    def _pairs(self, kind: Kind) -> Iterator[Option[Pair]]:
        if kind == "share":
            return self._shares()
        return self._comparisons() if kind in _COMPARED else self._levels()

    def scopes(self, own: Clause) -> list[Option[Scope]]:
        members = member_options(self.frame, own)
        periods = period_options(self.frame, own, self.answers.span)
        return [
            Option(scope.value.during(*period.value), min(scope.fit, period.fit))
            for scope, period in product(members, periods)
        ]

    def _levels(self) -> Iterator[Option[Pair]]:
        own, figure = self.frame.own, self.frame.own.figure
        rival = split_at_rival(own)
        if rival and figure in rival[0].mentions:
            own = rival[0]
        tells_a_change = self.frame.sentence.has(*CHANGES) and figure and not own.has("date")
        before = own.before(figure).without("hedge", "article") if figure else Clause()
        is_the_start = tells_a_change and before.ends_with("from") and self._an_end_is_given()
        is_the_end = tells_a_change and before.ends_with("to") and self._a_start_is_given()
        if is_the_start or is_the_end:
            for pair in self._comparisons():
                now, base = pair.value
                assert base is not None
                yield Option((base if is_the_start else now, None), pair.fit)
            return
        for option in self.scopes(own):
            scope = option.value
            if own.has("year_before", "period_before") and not own.has("date"):
                for earlier in self._earlier(scope):
                    yield Option((earlier.value[1] or scope, None), min(option.fit, Fit.PLAUSIBLE))
            else:
                yield Option((scope, None), option.fit)

    def _an_end_is_given(self) -> bool:
        around = (*self.frame.later[:1], *self.frame.earlier[:1])
        return any(clause.figure for clause in around)

    def _a_start_is_given(self) -> bool:
        return any(clause.figure and clause.has("from") for clause in self.frame.earlier[:1])

    def _shares(self) -> Iterator[Option[Pair]]:
        """The whole keeps what follows `of`, and drops the subject."""
        own, figure = self.frame.own, self.frame.own.figure
        tail = own.after(figure) if figure else Clause()
        fronted = [clause for clause in self.frame.earlier if clause.opens_with("within")]
        of_the_whole = sum(fronted, tail if tail.without("neutral").opens_with("of") else Clause())
        titled = sum(self.frame.titles, Clause())
        kept = {key for member in (of_the_whole + titled).all("member") for key in member.labels}
        for option in self.scopes(own):
            scope = option.value
            subject = [key for key in scope.labels if key not in kept] or list(scope.labels)[-1:]
            for count in range(1, len(scope.labels) + 1):
                for dropped in combinations(scope.labels, count):
                    fit = Fit.PLAIN if set(dropped) == set(subject) else Fit.PLAUSIBLE
                    if kept.intersection(dropped) and len(subject) < len(scope.labels):
                        fit = min(fit, Fit.STRAINED if set(dropped) != set(subject) else fit)
                    yield Option((scope, scope.without(*dropped)), min(option.fit, fit))
            if not scope.members and own.has("total", "overall") and own.has("colon"):
                yield Option((scope, scope), min(option.fit, Fit.PLAUSIBLE))  # A table's last row.
            if not scope.periods:
                continue
            fit = min(option.fit, Fit.STRAINED if scope.members else Fit.PLAIN)
            years = {TimeUnit.YEAR.period_of(period.first) for period in scope.periods}
            if len(years) == 1 and years != set(scope.periods):
                yield Option((scope, scope.during(*years)), fit)
                fit = Fit.STRAINED
            yield Option((scope, scope.during()), fit)

    def _comparisons(self) -> Iterator[Option[Pair]]:
        own = self.frame.own
        if rival := split_at_rival(own):
            yield from self._against(*rival)
            return
        dated = [each for each in self.frame.earlier[:2] if each.figure and each.has("date")]
        if len(dated) == 2 and not own.has("date") and any(map(_two_dates, dated)):
            # "9 in May–June, against 6 in March–April (+50%)": each range is one period.
            base, now = (self.scopes(own + _dates_of(clause)) for clause in dated)
            for start, end in zip(base, now, strict=False):
                earlier, later = sorted((start.value, end.value), key=lambda each: each.periods)
                yield Option((later, earlier), min(start.fit, end.fit))
            return
        for clause in (own, *self.frame.earlier[:2]):
            if ends := _two_dates(clause):
                yield from self._between(own, *ends)
                return
        if len(dated) == 2 and not own.has("date"):
            first, second = (clause.all("date")[-1] for clause in dated)
            yield from self._between(own, first, second)
            return
        if own.has("gap", "more", "less") and not own.has(
            "year_on_year", "period_before", "year_before"
        ):
            raise NotUnderstood("it does not say what it is compared with")
        for option in self.scopes(own):
            for pair in self._earlier(option.value):
                yield Option(pair.value, min(option.fit, pair.fit))

    def _against(self, subject: Clause, rival: Clause) -> Iterator[Option[Pair]]:
        for option, labels in product(self.scopes(subject), label_choices(rival)):
            scope = option.value
            base = scope.with_members(labels)
            span = self.answers.span
            whens = [mention.when for mention in rival.all("date") if mention.when]
            if whens and span:
                year = scope.periods[0].first.year if scope.periods else span.last.year
                period = whens[0].period(year)
                if _two_dates(rival):
                    period = period_options(self.frame, rival, span)[0].value[0]
                if period is None:
                    continue
                base = base.during(period)
                if not scope.periods:
                    scope = scope.during(period.shifted(12))
                elif whens[0].is_year and scope.periods[0].unit is not TimeUnit.YEAR:
                    months = 12 * (period.first.year - year)
                    base = base.during(*(each.shifted(months) for each in scope.periods))
            if base != scope:
                yield Option((scope, base), option.fit)

    def _between(self, own: Clause, first: Mention, second: Mention) -> Iterator[Option[Pair]]:
        undated = own.without("date")
        starts, ends = (
            self.scopes(undated + Clause([date, *_year_of(other, date)]))
            for date, other in ((first, second), (second, first))
        )
        for start, end in zip(starts, ends, strict=False):
            earlier, later = sorted((start.value, end.value), key=lambda scope: scope.periods)
            # "12% a year from 2020 to 2024" is a yearly rate, and not the whole change.
            is_a_rate = own.has("year_on_year", "yearly", "mean", "per")
            yield Option(
                (later, earlier), min(start.fit, end.fit, Fit.PLAUSIBLE if is_a_rate else Fit.PLAIN)
            )

    def _earlier(self, scope: Scope) -> Iterator[Option[Pair]]:
        """A change that names no base is on the year before, or on the period just before."""
        span, words = self.answers.span, self.frame.sentence
        if span is None:
            raise NotUnderstood("the data has no dates")
        fit = Fit.PLAIN
        if not scope.periods:
            has_two_years = span.last.year - span.first.year == 1
            fit = Fit.PLAIN if has_two_years and not words.has("period_before") else Fit.PLAUSIBLE
            scope = scope.during(TimeUnit.YEAR.period_of(span.last))
            yield Option((scope, scope.during(TimeUnit.YEAR.period_of(span.first))), Fit.STRAINED)
        if len(scope.periods) > 1:
            return
        period = scope.periods[0]
        says_year = words.has("year_on_year", "year_before")
        year_fit = Fit.STRAINED if words.has("period_before") else fit
        yield Option((scope, scope.during(period.year_before())), year_fit)
        yield Option((scope, scope.during(period.previous())), Fit.STRAINED if says_year else fit)
        covered: Period = period.overlap(span) or period
        if covered != period:
            yield Option((scope.during(covered), scope.during(covered.year_before())), year_fit)


def _year_of(other: Mention, date: Mention) -> list[Mention]:
    """`From November to December 2025` gives November its year."""
    if date.when is None or date.when.year or other.when is None or not other.when.year:
        return []
    return [replace(other, when=replace(other.when, months=(1, 12), day=None))]


def _dates_of(clause: Clause) -> Clause:
    """From its first date to its last, with the words that link them."""
    first, last = clause.all("date")[0], clause.all("date")[-1]
    return Clause([each for each in clause.mentions if first.start <= each.start <= last.start])


def _two_dates(clause: Clause) -> tuple[Mention, Mention] | None:
    dates = clause.all("date")
    return (dates[0], dates[1]) if len(dates) == 2 and is_a_date_range(clause, *dates) else None


def _is_up_on(own: Clause, word: Mention) -> bool:
    """`Up 5% on 2023`."""
    return (
        word.text in ("on", "over")
        and own.has("rise", "fall")
        and own.before(word).ends_with("figure")
    )


def split_at_rival(own: Clause) -> tuple[Clause, Clause] | None:
    """`North beat South by $5`, as the words about North and the words about South."""
    for than in own.all("than") or [word for word in own.all("within") if _is_up_on(own, word)]:
        rival = Clause()
        for mention in own.after(than).mentions:
            if mention.is_a("figure") or (rival.subjects and mention.is_a("within", "by")):
                break
            rival.mentions.append(mention)
        if rival.subjects:
            return Clause([each for each in own.mentions if each not in rival.subjects]), rival
    return None
