"""Self-contained HTML pages, in which foreign text stays text."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup


def render_page(template: str, **values: object) -> str:
    """Fill a file of `templates/`. Its `markdown` filter is `markdown_html`."""
    return _environment().get_template(template).render(values)


def markdown_html(markdown: str) -> Markup:
    """Markdown as HTML that runs nothing and fetches nothing.

    Raw HTML is escaped, a link is reduced to its words, and an image to its description.
    """
    # Slow to import, and most pages hold no Markdown.
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.children:
            token.children = [
                Token("text", "", 0, content=child.content) if child.type == "image" else child
                for child in token.children
                if child.tag != "a"
            ]
    return Markup(parser.renderer.render(tokens, parser.options, {}))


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
