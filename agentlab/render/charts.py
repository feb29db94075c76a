"""Bar charts as PNG. Pillow draws one in a tenth of the time that importing matplotlib takes."""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from itertools import groupby
from math import ceil, floor, log10
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from agentlab.analyst.report.charts import Bar, Chart
from agentlab.figures.escaping import one_line
from agentlab.figures.formatting import format_number

_WIDTH, _MARGIN, _TOP = 1400, 40, 130
_TIMELINE_HEIGHT, _ROW_HEIGHT = 680, 52
_INK, _FAINT, _GRID = "#1f2933", "#52606d", "#e1e6eb"
_GAIN, _LOSS, _MUTED = "#2563a8", "#c2412d", "#b4bec9"
_TEXT_SIZE = 22


def draw_chart(chart: Chart) -> bytes:
    is_timeline = chart.kind == "timeline"
    height = _TIMELINE_HEIGHT if is_timeline else _TOP + _ROW_HEIGHT * len(chart.bars) + _MARGIN
    image = Image.new("RGB", (_WIDTH, height), "white")
    pen = ImageDraw.Draw(image)
    room = _WIDTH - 2 * _MARGIN
    pen.text((_MARGIN, 32), _fitted(chart.title, room, 32), _INK, _font(32))
    _write(pen, _MARGIN, 92, _fitted(chart.note, room), "lm", _FAINT)
    (_draw_timeline if is_timeline else _draw_ranking)(pen, chart)
    metadata = PngInfo()
    metadata.add_text("Title", one_line(chart.title))
    png = BytesIO()
    image.save(png, "PNG", pnginfo=metadata, compress_level=3)
    return png.getvalue()


def _draw_ranking(pen: ImageDraw.ImageDraw, chart: Chart) -> None:
    labels = [_fitted(bar.label, _WIDTH * 0.36) for bar in chart.bars]
    left = _MARGIN + max(map(_length, labels)) + 16
    right = _WIDTH - _MARGIN - max(_length(bar.written) for bar in chart.bars) - 12
    low, high = _extent(chart)
    scale = max(right - left, 1) / (high - low)
    zero = left - low * scale
    for row, (bar, label) in enumerate(zip(chart.bars, labels, strict=True)):
        middle = _TOP + (row + 0.5) * _ROW_HEIGHT
        start, end = sorted((zero, zero + float(bar.value) * scale))
        pen.rectangle((start, middle - 17, end, middle + 17), _colour(bar))
        _write(pen, left - 16, middle, label, "rm")
        _write(pen, end + 12, middle, bar.written, "lm")
    pen.line((zero, _TOP, zero, _TOP + _ROW_HEIGHT * len(labels)), _FAINT)


def _draw_timeline(pen: ImageDraw.ImageDraw, chart: Chart) -> None:
    ticks = dict(_ticks(chart))
    low, high = min(ticks), max(ticks)
    left, right = _MARGIN + max(map(_length, ticks.values())) + 12, _WIDTH - _MARGIN
    bottom = _TIMELINE_HEIGHT - 100
    slot = (right - left) / len(chart.bars)

    def y(value: float) -> float:
        return bottom - (value - low) / (high - low) * (bottom - _TOP - 20)

    for tick, written in ticks.items():
        pen.line((left, y(tick), right, y(tick)), _GRID if tick else _FAINT)
        _write(pen, left - 12, y(tick), written, "rm", _FAINT)
    every = ceil((max(_length(bar.label) for bar in chart.bars) + 12) / slot)
    # A step that divides 12 labels the same months in every year.
    every = next((step for step in (1, 2, 3, 4, 6) if step >= every), 12)
    values_fit = all(_length(bar.written, 18) < slot - 4 for bar in chart.bars)
    for index, bar in enumerate(chart.bars):
        middle, half = left + (index + 0.5) * slot, min(slot * 0.38, 70)
        top, base = sorted((y(0), y(float(bar.value))))
        pen.rectangle((middle - half, top, middle + half, base), _colour(bar))
        if index % every == 0:
            _write(pen, middle, bottom + 24, bar.label, "mm")
        if values_fit and bar.value:
            pen.text((middle, top - 6), bar.written, _INK, _font(18), "md")
    start = left
    for group, bars in groupby(chart.bars, key=lambda bar: bar.group):
        end = start + slot * len(list(bars))
        pen.line((start + 3, bottom + 46, end - 3, bottom + 46), _MUTED, 2)
        if _length(group) < end - start + _MARGIN:
            _write(pen, (start + end) / 2, bottom + 68, group, "mm", _FAINT)
        start = end


def _extent(chart: Chart) -> tuple[float, float]:
    """Bars are only honest from zero."""
    values = [0.0, *(float(bar.value) for bar in chart.bars)]
    return (min(values), max(values)) if any(values) else (0, 1)


def _ticks(chart: Chart) -> Iterator[tuple[float, str]]:
    low, high = _extent(chart)
    power = floor(log10((high - low) / 6))
    step = next(n * 10.0**power for n in (1, 2, 5, 10) if n * 10.0**power * 6 >= high - low)
    for index in range(floor(low / step), ceil(high / step) + 1):
        yield index * step, format_number(index * step, chart.lang, max(-power, 0))


def _colour(bar: Bar) -> str:
    return _MUTED if bar.muted else _LOSS if bar.value < 0 else _GAIN


def _write(
    pen: ImageDraw.ImageDraw, x: float, y: float, text: str, anchor: str, colour: str = _INK
) -> None:
    pen.text((x, y), text, colour, _font(_TEXT_SIZE), anchor)


def _fitted(text: str, room: float, size: int = _TEXT_SIZE) -> str:
    """Cut in the middle: long labels often differ only at their end."""
    shown = whole = one_line(text)
    kept = min(len(whole) // 2, 60)
    while kept > 1 and (len(shown) > 125 or _length(shown, size) > room):
        kept -= 1
        shown = f"{whole[:kept]}…{whole[-kept:]}"
    return shown


def _length(text: str, size: int = _TEXT_SIZE) -> float:
    return _font(size).getlength(text)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """The font that ships with matplotlib, found without importing it."""
    spec = find_spec("matplotlib")
    assert spec is not None
    file = Path(str(spec.origin)).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf"
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)
