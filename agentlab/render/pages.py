"""Self-contained HTML pages, in which foreign text stays text."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup


def render_page(template: str, **values: object) -> str:
    """Fill a file of `templates/`. Its `markdown` filter is `markdown_html`."""
    return _environment().get_template(template).render(values)


def markdown_html(markdown: str, images: Mapping[str, bytes] | None = None) -> Markup:
    """Markdown as HTML that runs nothing and fetches nothing.

    Raw HTML is escaped and a link is reduced to its words. An image is embedded if it is one of
    the PNG `images`, by name; any other is reduced to its description.
    """
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.children:
            token.children = [
                _embedded(child, images or {}) if child.type == "image" else child
                for child in token.children
                if child.tag != "a"
            ]
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _embedded(image: Token, images: Mapping[str, bytes]) -> Token:
    png = images.get(str(image.attrs["src"]))
    if png is None:
        return Token("text", "", 0, content=image.content)
    image.attrs["src"] = f"data:image/png;base64,{b64encode(png).decode()}"
    return image


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("agentlab.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["markdown"] = markdown_html
    return environment
