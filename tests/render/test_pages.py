import pytest

from agentlab.render.pages import markdown_html


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[words](https://example.invalid/)",
        "<https://example.invalid/>",
        "![words](https://example.invalid/pixel.png)",
        "| a |\n| - |\n| [words][ref] |\n\n[ref]: https://example.invalid/",
    ],
)
def test_markdown_can_neither_run_nor_fetch_anything(markdown):
    html = markdown_html(markdown)
    assert not any(tag in html for tag in ("<script", "<img", "<a "))
