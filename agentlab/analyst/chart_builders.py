"""Charts that several parts of the report draw."""

from collections.abc import Mapping, Sequence

from agentlab.analyst.charts import Bar, Columns, Ranking, Tick, Tone
from agentlab.analyst.sums import Breakdown, Floats
from agentlab.analyst.timeline import Timeline
from agentlab.analyst.wording import Number, Wording
from agentlab.data.query import Period

MOST_BARS = 8
_MOST_COLUMNS = 48


def over_time(
    words: Wording,
    timeline: Timeline,
    title: str,
    amounts: Floats,
    marked: Period | None = None,
    tone: Tone = "plain",
) -> Columns:
    """A column for each step. Those of the `marked` period take the `tone`."""
    incomplete = timeline.incomplete
    bars = []
    for step, amount in list(zip(timeline.steps, amounts, strict=True))[-_MOST_COLUMNS:]:
        step_tone: Tone = tone if marked and step.first in marked else "plain"
        figure = words.short_money(amount)
        bars.append(Bar(words.tick(step), figure, "muted" if step in incomplete else step_tone))
    has_grey = any(bar.tone == "muted" and bar.figure.value for bar in bars)
    return Columns(title, bars, words.plain("chart.incomplete") if has_grey else "")


def ranking(words: Wording, breakdown: Breakdown, marked: Sequence[str] = ()) -> Ranking:
    """The largest members. As a bar, the rest of a long list would flatten them all."""
    leaders = list(breakdown.members.items())[:MOST_BARS]
    bars = [
        Bar(Tick(label), words.short_money(totals.revenue), _tone(label, marked, totals.revenue))
        for label, totals in leaders
    ]
    note = ""
    if breakdown.count > len(bars):
        note = words.plain(
            "chart.largest", shown=str(len(bars)), count=words.number(breakdown.count)
        )
    return Ranking(words.plain("chart.by_column", column=words.column(breakdown.name)), bars, note)


def gains_and_losses(
    words: Wording, title: str, amounts: Mapping[str, float], note: str = ""
) -> Ranking:
    """The members at both ends, the losses first."""
    ordered = sorted(amounts, key=amounts.__getitem__)
    if len(ordered) > MOST_BARS:
        losses = sum(amount < 0 for amount in amounts.values())
        low = min(max(losses, 1), MOST_BARS - 3)
        ordered = ordered[:low] + ordered[low - MOST_BARS :]
        note = " · ".join(filter(None, [note, words.plain("chart.both_ends")]))
    if all(amount >= 0 for amount in amounts.values()):
        ordered.reverse()
    bars = [
        Bar(
            Tick(label), words.short_money(amounts[label]), "bad" if amounts[label] < 0 else "plain"
        )
        for label in ordered
    ]
    return Ranking(title, bars, note)


def _tone(label: str, marked: Sequence[str], revenue: Number) -> Tone:
    if revenue < 0:
        return "bad"
    return "muted" if marked and label not in marked else "plain"
