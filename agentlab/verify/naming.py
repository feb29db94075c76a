"""The word that names a figure's measure. With none, the figure gets no verdict."""

from dataclasses import dataclass

from agentlab.figures.numbers import Number
from agentlab.verify.clauses import Clause
from agentlab.verify.frames import Frame
from agentlab.verify.mentions import Mention, implied
from agentlab.verify.questions import NotUnderstood

COUNTED = ("rows", "transactions", "orders", "customers")
_BEFORE_A_NOUN = ("member", "total", "distinct", "article", "of", "each", "goods")


@dataclass(frozen=True)
class Naming:
    word: Mention
    words: Clause
    """The figure's own clause, and the one that holds the word."""
    is_doubtful: bool = False
    """The word may be about something else: it can verify the figure, but not accuse it."""


def find_naming(frame: Frame, number: Number | None) -> Naming:
    """The nearest wins: the figure's clause, its sentence, its titles, the sentence before."""
    own = frame.own
    if word := _in_own_clause(own, number):
        return Naming(word, own)
    for clause in frame.earlier:
        if word := _in_clause(clause, number):
            return Naming(word, own + clause, _names_several(clause))
    if number and number.currency and own.has("loss"):
        return Naming(implied("profit"), own, is_doubtful=True)
    if not frame.sentence.has("foreign"):
        naming = _in_titles(frame, number) or _of_plain_money(frame, number)
        naming = naming or _in_last_sentence(frame, number)
        if naming:
            return naming
    raise NotUnderstood("no measure is named")


def nouns_after(clause: Clause, mention: Mention) -> list[Mention]:
    """The nouns that follow, past the words that only describe them."""
    nouns: list[Mention] = []
    for word in clause.after(mention).mentions:
        if word.names_a_measure or word.column or word.names_a_key:
            nouns.append(word)
        elif nouns or not word.is_a(*_BEFORE_A_NOUN):
            break
    return nouns


def _in_titles(frame: Frame, number: Number | None) -> Naming | None:
    # Under "Sales", a bare number with no subject may be anything.
    if number and number.is_bare and not frame.own.has("member", "date", "colon"):
        return None
    for distance, title in enumerate(frame.titles[:2]):
        if word := _in_clause(title, number):
            return Naming(word, frame.own + title, distance > 0 or _names_several(title))
    return None


def _of_plain_money(frame: Frame, number: Number | None) -> Naming | None:
    """In "North brought in $5 (12%)", where every word is known, money can only be revenue."""
    context = sum(frame.titles[:1], frame.sentence)
    if context.has("foreign"):
        return None
    has_money = any(each.currency for each in frame.sentence.numbers)
    if number and (number.currency or (number.is_percent and has_money)):
        return Naming(implied("revenue"), frame.own, is_doubtful=context.has("unknown"))
    if frame.own.has("total"):
        return Naming(implied("sales"), frame.own, is_doubtful=True)
    return None


def _in_last_sentence(frame: Frame, number: Number | None) -> Naming | None:
    if not frame.sentence.subjects:
        return None
    for clause in frame.last_sentence:
        if word := _in_clause(clause, number):
            return Naming(word, frame.own, is_doubtful=True)
    return None


def _names_several(clause: Clause) -> bool:
    named = {word.column or word.cues for word in clause.measures if not word.is_a(*COUNTED)}
    return len(named) > 1 and clause.has("and", "comma", "than")


def _in_own_clause(own: Clause, number: Number | None) -> Mention | None:
    """What directly follows a figure comes first: "35 orders", "51% of profit", "90 pizzas"."""
    if own.figure and number and not number.currency:
        following = nouns_after(own, own.figure)
        after = own.after(own.figure)
        if not following and after.without("member").opens_with("goods"):
            return implied("units", "sold")
        if following and (number.is_bare or following[-1].is_a(*COUNTED)):
            return following[-1]
        if following and following[-1].names_a_measure and after.opens_with("of"):
            return following[-1]
    return _in_clause(own, number)


def _in_clause(clause: Clause, number: Number | None) -> Mention | None:
    # The `order` of `per order` is no measure.
    divisors = [noun for per in clause.all("per", "each") for noun in nouns_after(clause, per)]
    free = Clause([word for word in clause.mentions if word not in divisors])
    amounts = [word for word in free.measures if not word.names_a_key and not word.is_a(*COUNTED)]
    if number and number.currency:
        return _of_money(clause, [word for word in amounts if not _is_units(word)])
    if counted := _counted_noun(free):
        return counted
    margins = [word for word in amounts if word.is_a("margin")]
    if margins and number and number.is_percent:
        return margins[0]
    return _nearest(clause, amounts) if amounts else _of_things(free)


def _is_units(word: Mention) -> bool:
    """`Unit Cost` is not."""
    return word.is_a("units") and not word.is_a("cost", "price", "profit", "revenue", "sales")


def _of_money(clause: Clause, amounts: list[Mention]) -> Mention | None:
    if amounts:
        return _nearest(clause, amounts)
    is_per_unit = any(clause.after(per).opens_with("units", "goods") for per in clause.all("per"))
    return implied("price") if is_per_unit else None


def _counted_noun(clause: Clause) -> Mention | None:
    """The noun of "number of stores", "unique customers" or "order count"."""
    counters = clause.all("count", "distinct")
    if not counters:
        return None
    beside = nouns_after(clause, counters[0]) or clause.before(counters[0]).mentions[-1:]
    nouns = [word for word in beside if word.names_a_measure or word.column or word.names_a_key]
    return nouns[-1] if nouns else [*clause.all(*COUNTED), counters[0]][0]


def _of_things(clause: Clause) -> Mention | None:
    """With no amount named, a bare figure counts what is sold, or the noun beside it."""
    counted = clause.all(*COUNTED)
    counts_goods = clause.has("goods") and clause.has("total", "per") and not counted
    if clause.has("sold") or counts_goods:
        return implied("units", "sold")
    if counted:
        return _nearest(clause, counted)
    nouns = [word for word in clause.mentions if word.column or word.is_a("dimension")]
    return nouns[-1] if nouns and clause.has("total") and not clause.has("member", "by") else None


def _nearest(clause: Clause, words: list[Mention]) -> Mention:
    """In "$5 in profit", the word after the figure; else the last one before it."""
    if figure := clause.figure:
        after = clause.after(figure).without("within", "of", "article", "total", "neutral", "mean")
        if after.mentions and after.mentions[0] in words:
            return after.mentions[0]
        words = [word for word in words if word in clause.before(figure).mentions] or words
    specific = [word for word in words if not word.is_a("sales")]
    return (specific or words)[-1]
