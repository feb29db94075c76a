import io

import pytest
from PIL import Image

from agentlab.analyst.charts import Bar, Columns, Lines, Ranking, Tick
from agentlab.analyst.wording import Wording
from agentlab.render.charts import draw_chart

WORDS = Wording("en", "USD")
AWKWARD = "$\\frac{$ two\nlines 東京 " + "W" * 5_000


def drawn(kind, values, label="Label"):
    if kind is Lines:
        chart = Lines(label, [Tick("Jan", "2025")] * len(values), {label: values})
    else:
        tick = Tick(label if kind is Ranking else "Jan")
        bars = [Bar(tick, WORDS.short_money(n), "bad" if n < 0 else "plain") for n in values]
        chart = kind(label, bars)
    return Image.open(io.BytesIO(draw_chart(chart, WORDS))).convert("RGB")


@pytest.mark.parametrize("kind", [Columns, Ranking])
def test_a_bar_is_as_long_as_its_value_whatever_its_label(kind):
    colours = drawn(kind, [300, -100], AWKWARD).getcolors(2**16)
    gain = sum(count for count, (red, _, blue) in colours if blue > red + 80)
    loss = sum(count for count, (red, _, blue) in colours if red > blue + 80)
    assert gain / loss == pytest.approx(3, rel=0.05)


@pytest.mark.parametrize("kind", [Columns, Ranking, Lines])
@pytest.mark.parametrize("values", [[0, 0], [0.01, 0.02], [-5, -7], [10**15, 1]])
def test_nothing_is_drawn_off_the_edge(kind, values):
    image = drawn(kind, values, AWKWARD)
    left, top, right, bottom = image.convert("L").point(lambda grey: grey < 255).getbbox()
    assert min(left, top, image.width - right, image.height - bottom) > 0
