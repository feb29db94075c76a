"""Whether a figure is a level, a share or a change."""

from agentlab.figures.numbers import Number
from agentlab.verify.clauses import Clause
from agentlab.verify.frames import Frame
from agentlab.verify.mentions import Mention
from agentlab.verify.naming import Naming
from agentlab.verify.questions import Fit, Kind, Option
from agentlab.verify.readings import CHANGES, split_at_rival


def find_kinds(frame: Frame, naming: Naming, figure: Mention) -> list[Option[Kind]]:
    assert figure.figure
    number, own = figure.figure.number, frame.own
    before = own.before(figure).without("hedge", "article", "neutral", "over", "under")
    after = own.after(figure).without("neutral")
    has_rival = split_at_rival(own) is not None
    if after.opens_with("times"):
        return [Option("ratio")]
    if after.opens_with("points"):
        return [Option("points", Fit.PLAUSIBLE)]
    is_a_step = before.ends_with("to", "from") and not before.ends_with("by")
    if before.ends_with("from") and any(c.opens_with("to") and c.figure for c in frame.later[:1]):
        is_a_step = True
    is_a_change = (own.has(*CHANGES) or has_rival) and not is_a_step
    if number.is_percent:
        return _kinds_of_a_percentage(frame, naming, number, is_a_change=is_a_change)
    if naming.word.is_a("profit") and own.has("loss") and not has_rival:
        return [Option("level"), Option("difference", Fit.STRAINED)]
    if is_a_change or (number.signed and not naming.word.is_a("profit")):
        return [Option("difference"), Option("level", Fit.STRAINED)]
    return [Option("level")]


def _kinds_of_a_percentage(
    frame: Frame, naming: Naming, number: Number, *, is_a_change: bool
) -> list[Option[Kind]]:
    own = frame.own
    is_a_rate = naming.word.is_a("margin", "discount") or naming.word.cues == {"column"}
    says_share = any(not word.is_a("figure") and word.text != "%" for word in own.all("share"))
    of_a_whole = own.figure is not None and own.after(own.figure).opens_with("of")
    if is_a_change and not says_share:
        return [
            Option("growth", Fit.PLAUSIBLE if is_a_rate else Fit.PLAIN),
            Option("share", Fit.STRAINED),
        ]
    if is_a_rate and not of_a_whole:
        return [Option("level"), Option("share", Fit.STRAINED)]
    if number.signed:
        return [Option("growth"), Option("share", Fit.STRAINED)]
    if says_share or of_a_whole:
        return [Option("share")]
    follows_its_amount = own.has("colon") or any(clause.figure for clause in frame.earlier[:1])
    if sum(frame.earlier + frame.titles[:1], Clause()).has(*CHANGES):
        return [Option("growth", Fit.PLAUSIBLE), Option("share", Fit.PLAUSIBLE)]
    is_plain = follows_its_amount or sum(frame.earlier + frame.titles[:1], own).has("share")
    return [Option("share", Fit.PLAIN if is_plain else Fit.PLAUSIBLE)]
