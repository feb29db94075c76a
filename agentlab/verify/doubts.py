"""What keeps a figure from being a claim, from getting a verdict, or from being accused."""

from collections.abc import Iterator

from agentlab.verify.clauses import Clause
from agentlab.verify.frames import Frame
from agentlab.verify.mentions import Mention
from agentlab.verify.naming import Naming
from agentlab.verify.questions import NotUnderstood

_UNCLEAR = ("unknown", "narrowing", "cleaning", "excluding", "few")
_VERB_ENDINGS = ("ed", "ing", "ent", "ant", "er")
_SAYS_NOTHING = (
    "figure",
    "and",
    "break",
    "article",
    "neutral",
    "than",
    "hedge",
    "within",
    "to",
    "of",
)


def is_a_proposal(frame: Frame) -> bool:
    """A target, a forecast or a piece of advice states nothing about the data."""
    own = frame.own
    goes_on = [clause for clause in frame.later[:1] if clause.opener == "figure"]
    if sum(goes_on, own).has("proposal"):
        return True
    if own.opener == "opens":  # An aside states a fact, even within advice.
        return False
    if any(clause.has("proposal") for clause in frame.earlier):
        return True
    if own.figure is None or own.opener == "break":
        return False
    # "Increase sales by 10%" is advice; "Focus on North, which made $5" still states a fact.
    clauses = [clause.without("neutral") for clause in (own, *frame.earlier)]
    sets_a_level = own.before(own.figure).ends_with("by", "to", "hedge", "over", "under")
    return sets_a_level and any(clause.opens_with("imperative") for clause in clauses)


def refuse_unclear_words(frame: Frame) -> None:
    own = frame.own
    for word in (*_unclear_in_own(own), *_unclear_earlier(frame), *_conditions(frame)):
        raise NotUnderstood(f"{word.text!r} is not understood")
    if own.figure and _is_about_each(own):
        raise NotUnderstood("it is about each of several members")
    if _goes_the_other_way(frame.sentence):
        raise NotUnderstood("its two figures do not go the way that it says")
    if frame.earlier and _repeats(own, frame.earlier[0]):
        raise NotUnderstood("nothing tells it from the figure before")


def may_be_narrowed(frame: Frame, naming: Naming) -> bool:
    """Whether words further off might restrict the figure, so that it must not be accused."""
    own, sentence = frame.own, frame.sentence
    if naming.is_doubtful or own.has("vague") or _may_have_an_unread_subject(frame):
        return True
    if _can_spare_a_word(own) and own.has("unknown"):
        return True
    if own.has("together") and sentence.has("member") and len(own.all("member")) < 2:
        return True
    if not sentence.subjects and _awaits_a_subject(frame, naming):
        return True
    if any(clause.has("narrowing") and not clause.figure for clause in frame.earlier):
        return True
    for following in frame.later[:1]:
        is_a_remark = following.opener == "opens" and not following.figure
        if (is_a_remark and following.has(*_UNCLEAR)) or _repeats(following, own):
            return True
    if sentence.has("refers_back") and not sentence.subjects:
        return any(clause.has(*_UNCLEAR) for clause in frame.last_sentence)
    has_member = sentence.has("member")
    titles = frame.titles[:1] if has_member else frame.titles[:2]
    return any(_narrows(title, has_member=has_member) for title in titles)


def _unclear_in_own(own: Clause) -> list[Mention]:
    unclear = [*own.all(*_UNCLEAR), *_thresholds(own)]
    if _can_spare_a_word(own):
        restricting = set(_qualifiers(own))
        unclear = [word for word in unclear if word in restricting or not word.is_a("unknown")]
    members = own.all("member")
    colons = own.before(members[0]).all("colon") if members else []
    if not colons:
        return unclear
    # In "Bright spot: North made $5", the words before the colon only announce the rest.
    label = own.before(colons[-1])
    restricting = set(_qualifiers(label.without("few"), is_a_title=True))
    harmless = set(label.all("unknown", "few")) - restricting
    return [word for word in unclear if word not in harmless]


def _can_spare_a_word(own: Clause) -> bool:
    """With the measure named, an unknown word that qualifies nothing cannot change a total."""
    is_a_change = own.has("by", "than", "rise", "fall", "year_on_year")
    return bool(own.measures and own.figure) and not is_a_change and not own.has("colon")


def _unclear_earlier(frame: Frame) -> Iterator[Mention]:
    """Back to the clause that names the subject."""
    for clause in frame.earlier:
        is_fronted = clause.opens_with("within", "narrowing", "excluding")
        is_leant_on = not frame.own.has("member") and (not frame.own.measures or clause.figure)
        if is_fronted or is_leant_on:
            yield from _qualifiers(clause)
            yield from _thresholds(clause)
            yield from clause.all("excluding")
        if clause.has("member") and not is_fronted:
            return


def _conditions(frame: Frame) -> Iterator[Mention]:
    """The figure of "At a 20% discount, profit is...", or of "20% discount: ..."."""
    for clause, following in zip(frame.earlier, [frame.own, *frame.earlier], strict=False):
        is_fronted = clause.opens_with("within") and not clause.opener
        if clause.figure and not clause.subjects and (is_fronted or following.opener == "colon"):
            yield clause.figure


def _is_about_each(own: Clause) -> bool:
    if not any(word.text.lower() != "all" for word in own.all("each", "every")):
        return False
    names_a_group = own.has("dimension", "column") and not own.has("member", "mean", "colon")
    return names_a_group or len(own.all("member")) > 1


def _may_have_an_unread_subject(frame: Frame) -> bool:
    if frame.own.has("member"):
        return False
    for clause in frame.earlier:
        if clause.has("member") and not clause.has("few", "narrowing"):
            return False
        # "88% of revenue ($402,900)" is about the same part as its percentage.
        is_about_a_part = any(number.is_percent for number in clause.numbers)
        if is_about_a_part and not frame.sentence.subjects:
            return True
        if clause.has(*_UNCLEAR, "vague", "foreign"):
            return True
    return False


def _awaits_a_subject(frame: Frame, naming: Naming) -> bool:
    """As in "product revenue: $5", or "784 orders (39%) lose money"."""
    own = frame.own
    groups = [word for word in own.all("dimension", "weekday") if word is not naming.word]
    if groups and not own.has("per", "each", "every", "spans", "top", "bottom"):
        return True
    return any(clause.opener == "closes" and not clause.figure for clause in frame.later[:2])


def _narrows(title: Clause, *, has_member: bool) -> bool:
    if title.has("proposal", "excluding") or any(_thresholds(title)):
        return True
    if title.has("few") and not has_member:
        return True
    return any(not word.is_a("few") for word in _qualifiers(title, is_a_title=True))


def _goes_the_other_way(sentence: Clause) -> bool:
    """Such as "fell from $4 to $5"."""
    figures = sentence.all("figure")
    if len(figures) < 2:
        return False
    said = sentence.before(figures[0])
    is_a_step = said.ends_with("from") and sentence.before(figures[1]).ends_with("to")
    start, end = sentence.numbers[:2]
    return is_a_step and said.has("fall" if end.value > start.value else "rise")


def _qualifiers(clause: Clause, *, is_a_title: bool = False) -> Iterator[Mention]:
    """The unclear words that stand where a subject or a restriction would."""
    words = clause.without("article", "break", "and", "total").mentions
    for index, word in enumerate(words):
        if not word.is_a(*_UNCLEAR):
            continue
        neighbours = words[max(index - 1, 0) : index + 2]
        is_a_verb = word.text.lower().endswith(_VERB_ENDINGS)
        follows_a_preposition = index > 0 and words[index - 1].is_a("within", "of", "from")
        describes_a_measure = neighbours[-1].names_a_measure
        describes_a_member = any(each.is_a("member") for each in neighbours) and not is_a_verb
        follows_a_noun = index > 0 and (words[index - 1].names_a_measure or words[index - 1].figure)
        if follows_a_noun and clause.figure and not is_a_verb:
            yield word
        is_the_subject = index == 0 and not (is_a_verb or is_a_title or clause.has("member"))
        if follows_a_preposition or describes_a_measure or describes_a_member or is_the_subject:
            yield word


def _thresholds(clause: Clause) -> Iterator[Mention]:
    """In "orders above $500" the figure picks rows; "orders exceed 500" states a bound."""
    for word in clause.all("over", "under"):
        follows_a_measure = any(each.names_a_measure for each in clause.before(word).mentions[-1:])
        if (
            follows_a_measure
            and not word.is_a("passes")
            and clause.after(word).opens_with("figure")
        ):
            yield word


def _repeats(clause: Clause, before: Clause) -> bool:
    """Whether the clause adds only a figure, of the same sort as the one before."""
    numbers = clause.numbers + before.numbers
    if len(numbers) != 2 or (clause.opens_with("to") and before.has("from")):
        return False
    is_alike = len({(number.is_percent, number.is_bare) for number in numbers}) == 1
    return is_alike and not clause.without(*_SAYS_NOTHING).mentions
