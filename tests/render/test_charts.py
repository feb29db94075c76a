import io
from decimal import Decimal

import pytest
from PIL import Image

from agentlab.analyst.report.charts import Bar, Chart
from agentlab.render.charts import draw_chart


def drawn(kind, values, label="Label"):
    bars = tuple(Bar(label, Decimal(value), str(value)) for value in values)
    return Image.open(io.BytesIO(draw_chart(Chart("a.png", kind, label, "", bars, "en"))))


@pytest.mark.parametrize("kind", ["timeline", "ranking"])
@pytest.mark.parametrize("label", ["North", "$\\frac{$ two\nlines " + "W" * 5_000])
def test_a_bar_is_as_long_as_its_value_whatever_its_label(kind, label):
    colours = drawn(kind, [300, -100], label).getcolors(2**16)
    gain = sum(count for count, (red, _, blue) in colours if blue > red + 80)
    loss = sum(count for count, (red, _, blue) in colours if red > blue + 80)
    assert gain / loss == pytest.approx(3, rel=0.05)


@pytest.mark.parametrize("kind", ["timeline", "ranking"])
@pytest.mark.parametrize("values", [[0, 0], ["0.01", "0.02"], [-5, -7], [10**15, 1], range(120)])
def test_nothing_is_drawn_off_the_edge(kind, values):
    image = drawn(kind, values)
    left, top, right, bottom = image.convert("L").point(lambda grey: grey < 255).getbbox()
    assert min(left, top, image.width - right, image.height - bottom) > 0
