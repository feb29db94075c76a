"""What keeps a figure from being a claim, from getting a verdict, or from being accused."""

from collections.abc import Iterator

from agentlab.verify.clauses import Clause
from agentlab.verify.frames import Frame
from agentlab.verify.measures import Naming
from agentlab.verify.mentions import Mention
from agentlab.verify.questions import NotUnderstood

_UNCLEAR = ("unknown", "narrowing", "excluding", "few")
_VERB_ENDINGS = ("ed", "ing", "ent", "ant", "er")


def is_a_proposal(frame: Frame) -> bool:
    """A target, a forecast or a piece of advice states nothing about the data."""
    own, figure = frame.own, frame.own.figure
    said_so_far = sum(reversed(frame.earlier), Clause()) + own
    if frame.later and frame.later[0].opener == "figure":
        own += frame.later[0]
    is_an_aside = own.opener == "opens"
    if own.has("proposal") or (said_so_far.has("proposal") and not is_an_aside):
        return True
    if figure is None:
        return False
    # "Increase sales by 10%" is advice; "Focus on North, which made $5" still states a fact.
    is_advice = any(
        clause.without("neutral").opens_with("imperative") for clause in (own, *frame.earlier)
    )
    before = own.before(figure).without("hedge", "over", "under")
    sets_a_level = before.ends_with("by", "to") or bool(figure.figure and figure.figure.bound)
    return is_advice and sets_a_level and not is_an_aside and own.opener != "break"


def refuse_unclear_words(frame: Frame) -> None:
    own = frame.own
    unclear = own.all(*_UNCLEAR)
    if own.has("member"):
        # In "Bright spot: North made $5", the words before the colon only announce the rest.
        colons = own.before(own.all("member")[0]).all("colon")
        label = Clause(own.mentions[: own.mentions.index(colons[-1])] if colons else [])
        harmless = set(label.all("unknown", "few")) - set(
            _qualifiers(label.without("few"), is_a_title=True)
        )
        unclear = [word for word in unclear if word not in harmless]
    for clause in frame.earlier:
        if clause.opens_with("within", "narrowing", "excluding") or not own.has("member"):
            unclear += _qualifiers(clause)
            unclear += [*_thresholds(clause), *clause.all("excluding")]
        if clause.has("member") and not clause.opens_with("within"):
            break
    unclear += _thresholds(own)
    # "At a 20% discount, profit is...", or "20% discount: ...".
    for clause, following in zip(frame.earlier, [own, *frame.earlier], strict=False):
        is_a_condition = (
            clause.opens_with("within") and not clause.opener
        ) or following.opener == "colon"
        if is_a_condition and clause.figure and not clause.subjects:
            unclear.append(clause.figure)
    if unclear:
        raise NotUnderstood(f"{unclear[0].text!r} is not understood")
    is_about_each = (
        own.has("each")
        and own.has("dimension", "column")
        and not own.has("member", "mean", "colon")
    )
    if own.figure and (is_about_each or (own.has("each") and len(own.all("member")) > 1)):
        raise NotUnderstood("it is about each of several members")
    if _goes_the_other_way(frame.sentence):
        raise NotUnderstood("its two figures do not go the way that it says")
    if _repeats_the_figure_before(frame):
        raise NotUnderstood("nothing tells it from the figure before")


def may_be_narrowed(frame: Frame, naming: Naming) -> bool:
    """Whether words further off might restrict the figure, so that it must not be accused."""
    if naming.is_doubtful or frame.own.has("vague"):
        return True
    for clause in () if frame.own.has("member") else frame.earlier:
        if clause.has("member") and not clause.has("few", "narrowing"):
            break
        is_about_a_part = (
            clause.figure and clause.figure.figure and clause.figure.figure.number.is_percent
        )
        if clause.has(*_UNCLEAR, "vague", "foreign") or (
            is_about_a_part and not frame.sentence.has("member", "date")
        ):
            return True
    if any(clause.has("narrowing") and not clause.figure for clause in frame.earlier):
        return True
    following = frame.later[0] if frame.later else Clause()
    if not following.figure and following.opener == "opens" and following.has(*_UNCLEAR):
        return True
    if following.figure and _repeats_the_figure_before(
        Frame(frame.passage, frame.lang, following, [frame.own])
    ):
        return True
    if frame.sentence.has("refers_back") and not frame.sentence.subjects:
        return any(clause.has(*_UNCLEAR) for clause in frame.last_sentence)
    titles = frame.titles[:1] if frame.sentence.has("member") else frame.titles[:2]
    return any(_narrows(title, has_member=frame.sentence.has("member")) for title in titles)


def _narrows(title: Clause, *, has_member: bool) -> bool:
    if title.has("proposal", "excluding") or any(_thresholds(title)):
        return True
    if title.has("few") and not has_member:
        return True
    return any(not word.is_a("few") for word in _qualifiers(title, is_a_title=True))


def _goes_the_other_way(sentence: Clause) -> bool:
    """`Fell from $4 to $5`."""
    figures = sentence.all("figure")[:2]
    if len(figures) < 2 or not sentence.before(figures[0]).ends_with("from"):
        return False
    start, end = (each.figure.number.value for each in figures if each.figure)
    said = sentence.before(figures[0])
    is_a_step = sentence.before(figures[1]).ends_with("to")
    return is_a_step and said.has("fall" if end > start else "rise")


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
        is_the_subject = index == 0 and not (is_a_verb or is_a_title or clause.has("member"))
        if follows_a_preposition or describes_a_measure or describes_a_member or is_the_subject:
            yield word


def _thresholds(clause: Clause) -> Iterator[Mention]:
    """`Orders above $500` picks rows; `orders were above 500` states a bound."""
    for word in clause.all("over", "under"):
        is_a_noun = any(each.names_a_measure for each in clause.before(word).mentions[-1:])
        is_a_verb = word.text.lower().endswith(("ed", "ing", "s", "e", "ent", "it"))
        is_a_preposition = not is_a_verb or word.text.lower() == "above"
        if is_a_noun and is_a_preposition and clause.after(word).opens_with("figure"):
            yield word


def _repeats_the_figure_before(frame: Frame) -> bool:
    own, last = frame.own, next(iter(frame.earlier), Clause())
    if not (own.figure and own.figure.figure and last.figure and last.figure.figure):
        return False
    numbers = own.figure.figure.number, last.figure.figure.number
    is_alike = len({(number.is_percent, number.is_bare) for number in numbers}) == 1
    rest = own.without("figure", "and", "break", "article", "neutral", "than", "hedge", "within")
    is_a_step = own.opens_with("to") and last.has("from")
    return is_alike and not rest.without("to", "of").mentions and not is_a_step
