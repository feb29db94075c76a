"""A report's charts as PNG, small enough in inches that their text reads on a phone.

Labels are placed as plain text and margins are worked out from their length: matplotlib's own
axes, ticks and layout engines would take most of the time of a small report.
"""

import unicodedata
import warnings
from collections.abc import Callable, Sequence
from io import BytesIO
from itertools import groupby
from math import ceil, isnan
from typing import Any

from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from agentlab.analyst.charts import Bar, Chart, Columns, Lines, Ranking, Tick
from agentlab.analyst.wording import Wording
from agentlab.figures.escaping import one_line

# Lengths are in points.
_WIDTH, _HEIGHT, _EDGE = 380, 220, 4
_ROW_HEIGHT, _LEGEND_ROW = 21, 15
_TEXT, _SMALL, _TITLE = 9.5, 8.5, 10.5
_DPI = 200
_INK, _FAINT, _GRID = "#1c2733", "#5b6875", "#e3e8ed"
_TONES = {"plain": "#2b5f9e", "muted": "#b9c3cd", "good": "#1f8a5b", "bad": "#c8402f"}
_LINE_COLOURS = ("#2b5f9e", "#e08a1e", "#1f8a5b", "#8e5ba6", "#7d8894")
_FADING_COLOURS = ("#2b5f9e", "#8fb0d8", "#cdd5dd")


def draw_chart(chart: Chart, words: Wording) -> bytes:
    top = 38 if chart.note else 26
    height = top + _ROW_HEIGHT * len(chart.bars) + _EDGE if isinstance(chart, Ranking) else _HEIGHT
    sheet = _Sheet(height)
    sheet.write(_EDGE, 10, _fitted(chart.title, _WIDTH * 0.86, _TITLE), _TITLE, weight="bold")
    sheet.write(_EDGE, 25, _fitted(chart.note, _WIDTH, _SMALL), _SMALL, _FAINT)
    match chart:
        case Ranking():
            _draw_ranking(sheet, chart, top)
        case Columns():
            _draw_columns(sheet, chart, top, words)
        case Lines():
            _draw_lines(sheet, chart, top, words)
    return sheet.png(one_line(chart.title))


class _Sheet:
    """A figure whose coordinates are points from its top left corner."""

    def __init__(self, height: float) -> None:
        self.height = height
        self.figure = Figure((_WIDTH / 72, height / 72), _DPI, facecolor="white")
        self.points = Affine2D().translate(0, -height).scale(_DPI / 72, -_DPI / 72)

    def write(
        self, x: float, y: float, text: str, size: float = _TEXT, colour: str = _INK, **style: Any
    ) -> None:
        if text:
            # A label such as "$5 to $10" is no formula.
            style |= {"parse_math": False, "usetex": False, "family": "DejaVu Sans"}
            self.figure.text(
                x, y + 0.35 * size, text, size=size, color=colour, transform=self.points, **style
            )

    def line(self, xs: Sequence[float], ys: Sequence[float], colour: str, **style: Any) -> None:
        style = {"linewidth": 0.7, "zorder": 0} | style
        self.figure.add_artist(Line2D(xs, ys, color=colour, transform=self.points, **style))

    def boxes(self, boxes: Sequence[tuple[float, ...]], bars: Sequence[Bar]) -> None:
        corners = [[(x, y), (far_x, y), (far_x, far_y), (x, far_y)] for x, y, far_x, far_y in boxes]
        colours = [_TONES[bar.tone] for bar in bars]
        self.figure.add_artist(
            PolyCollection(corners, facecolors=colours, linewidths=0, transform=self.points)
        )

    def png(self, title: str) -> bytes:
        file = BytesIO()
        with warnings.catch_warnings():
            # The page and the tables show the label that the font cannot.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            options = {"compress_level": 2}
            self.figure.savefig(
                file, format="png", dpi=_DPI, metadata={"Title": title}, pil_kwargs=options
            )
        return file.getvalue()


def _draw_ranking(sheet: _Sheet, chart: Ranking, top: float) -> None:
    labels = [_fitted(bar.tick.label, _WIDTH * 0.44, _TEXT) for bar in chart.bars]
    values = [bar.figure.value for bar in chart.bars]
    left = _EDGE + max(map(_length, labels)) + 8
    right = _WIDTH - _EDGE - max(_length(bar.figure.text) for bar in chart.bars) - 6
    x = _scale(min(0, *values), max(0, *values), left, right)
    boxes = []
    for row, (bar, label) in enumerate(zip(chart.bars, labels, strict=True)):
        middle = top + (row + 0.5) * _ROW_HEIGHT
        boxes.append((x(0), middle - 7, x(bar.figure.value), middle + 7))
        sheet.write(_EDGE, middle, label)
        sheet.write(x(max(bar.figure.value, 0)) + 5, middle, bar.figure.text)
    sheet.boxes(boxes, chart.bars)
    sheet.line([x(0), x(0)], [top, top + _ROW_HEIGHT * len(labels)], _FAINT)


def _draw_columns(sheet: _Sheet, chart: Columns, top: float, words: Wording) -> None:
    values = [bar.figure.value for bar in chart.bars]
    is_money = chart.bars[0].figure.unit == "money"
    ticks = [bar.tick for bar in chart.bars]
    frame = _Frame(sheet, top, ticks, values, words, is_money=is_money)
    half = min(frame.slot * 0.38, 24)
    boxes = [
        (frame.x(n) - half, frame.y(0), frame.x(n) + half, frame.y(value))
        for n, value in enumerate(values)
    ]
    sheet.boxes(boxes, chart.bars)
    if all(_length(bar.figure.text, _SMALL) < frame.slot - 2 for bar in chart.bars):
        for n, bar in enumerate(chart.bars):
            above = frame.y(max(bar.figure.value, 0)) - 7
            sheet.write(frame.x(n), above, bar.figure.text, _SMALL, ha="center")


def _draw_lines(sheet: _Sheet, chart: Lines, top: float, words: Wording) -> None:
    colours = _FADING_COLOURS if chart.fades else _LINE_COLOURS
    x, y = float(_EDGE), top + 3
    for name, colour in zip(chart.lines, colours, strict=False):
        label = _fitted(name, _WIDTH * 0.42, _SMALL)
        if x + 16 + _length(label, _SMALL) > _WIDTH:
            x, y = _EDGE, y + _LEGEND_ROW
        sheet.line([x + 1, x + 11], [y, y], colour, linewidth=2.5)
        sheet.write(x + 16, y, label, _SMALL)
        x += 26 + _length(label, _SMALL)

    values = [value for line in chart.lines.values() for value in line if not isnan(value)]
    frame = _Frame(sheet, y + 8, chart.ticks, values, words, is_money=True)
    for rank, (line, colour) in enumerate(zip(chart.lines.values(), colours, strict=False)):
        xs, ys = [frame.x(n) for n in range(len(line))], [frame.y(value) for value in line]
        dots = {"marker": "o", "markersize": 2.5} if len(line) <= 12 else {}
        sheet.line(xs, ys, colour, linewidth=1.7, zorder=10 - rank, **dots)


class _Frame:
    """The grid and both axes of a chart over time. Values are always measured from zero."""

    def __init__(
        self,
        sheet: _Sheet,
        top: float,
        ticks: Sequence[Tick],
        values: Sequence[float],
        words: Wording,
        *,
        is_money: bool,
    ) -> None:
        low, high = min([0, *values]), max([0, *values])
        locator = MaxNLocator(5, steps=[1, 2, 5, 10], integer=not is_money)
        levels = [float(level) for level in locator.tick_values(low, high if high > low else 1)]
        texts = [
            (words.short_money(level, trim=True) if is_money else words.number(level)).text
            for level in levels
        ]
        self.left = _EDGE + max(_length(text, _SMALL) for text in texts) + 6
        self.slot = (_WIDTH - _EDGE - self.left) / len(ticks)
        bottom = sheet.height - (34 if ticks[0].group else 20)
        self.y = _scale(levels[0], levels[-1], bottom, top + 10)
        for level, text in zip(levels, texts, strict=True):
            y = self.y(level)
            sheet.line([self.left, _WIDTH - _EDGE], [y, y], _GRID if level else _FAINT)
            sheet.write(self.left - 5, y, text, _SMALL, _FAINT, ha="right")
        self._label(sheet, ticks, bottom)

    def x(self, index: float) -> float:
        return self.left + (index + 0.5) * self.slot

    def _label(self, sheet: _Sheet, ticks: Sequence[Tick], bottom: float) -> None:
        needed = ceil((max(_length(tick.label, _SMALL) for tick in ticks) + 1) / self.slot)
        # A step that divides 12 labels the same months in every year.
        every = next((step for step in (1, 2, 3, 4, 6) if step >= needed), 12)
        for index in range(0, len(ticks), every):
            sheet.write(self.x(index), bottom + 10, ticks[index].label, _SMALL, _FAINT, ha="center")
        start = self.left
        for group, members in groupby(ticks, key=lambda tick: tick.group):
            end = start + self.slot * len(list(members))
            if group:
                sheet.line([start + 1.5, end - 1.5], [bottom + 19] * 2, _TONES["muted"])
            if _length(group, _SMALL) < end - start + 2 * _EDGE:
                sheet.write((start + end) / 2, bottom + 27, group, _SMALL, ha="center")
            start = end


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: start + (value - low) / ((high - low) or 1) * (end - start)


def _fitted(text: str, room: float, size: float) -> str:
    """Cut near the end, keeping its last letters: long labels often differ only there."""
    shown = whole = one_line(text)
    kept = min(len(whole), 100)
    while kept > 8 and _length(shown, size) > room:
        kept -= 1
        shown = f"{whole[: kept - 6].rstrip()}…{whole[-6:]}"
    return shown


def _length(text: str, size: float = _TEXT) -> float:
    """A close estimate for DejaVu Sans."""
    return size * sum(map(_ems, text))


def _ems(character: str) -> float:
    if character in " \u00a0\u202f.,'’-:;()/|!iIjlftr":
        return 0.34
    if character in "mwMW%…@" or unicodedata.east_asian_width(character) == "W":
        return 0.95
    return 0.7 if character.isupper() else 0.62
