"""`dossier.html`: one file with no script, in which each citation opens its source in context."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markdown_it import MarkdownIt
from markupsafe import Markup

from agentlab.dossier.assembly import Dossier, Source
from agentlab.dossier.corpus import Corpus, Excerpt
from agentlab.dossier.prose.parts import CITATION
from agentlab.dossier.wording import wording

_NEIGHBOURS = 2
_INSIDE_A_FIGURE = re.compile(r"(?<=\d) (?=\d{3}\b|[%€$£]|\w{1,2}\b)")
_BUTTON = Markup('<button class="cite" popovertarget="source-{}" title="{}">{}</button>')


@dataclass(frozen=True)
class _Opened:
    source: Source
    where: str
    runs: list[list[Excerpt]]
    """The excerpt among its neighbours: runs of sentences, and of rows under the same headers."""


def dossier_page(dossier: Dossier, corpus: Corpus) -> str:
    def buttons(mark: re.Match[str]) -> str:
        return "".join(
            _BUTTON.format(source.number, dossier.where(source.excerpt), source.number)
            for source in dossier.cited_by(mark)
        )

    opened = []
    for source in dossier.sources.values():
        near = corpus.around(source.excerpt.id, _NEIGHBOURS)
        same_section = [one for one in near if one.heading == source.excerpt.heading]
        runs = groupby(same_section, key=lambda excerpt: (bool(excerpt.cells), excerpt.columns))
        where = dossier.where(source.excerpt)
        opened.append(_Opened(source, where, [list(run) for _, run in runs]))

    text = _INSIDE_A_FIGURE.sub("\u00a0", dossier.findings).replace(" \ue000", "\ue000")
    findings = _html(text).replace("<table>", '<div class="scrolls"><table>')
    findings = findings.replace("</table>", "</table></div>")
    # A mark is the only strong text that opens with a parenthesis.
    findings = findings.replace("<strong>(", '<strong class="mark">(')
    return _template().render(
        title=dossier.title,
        language=dossier.language,
        words=wording(dossier.language),
        notices=[Markup(_html(notice)) for notice in dossier.notices],
        findings=Markup(CITATION.sub(buttons, findings)),
        appendix=Markup(_html(dossier.appendix)),
        sources=opened,
    )


def _html(markdown: str) -> str:
    """Nothing that links, loads or runs is even parsed."""
    parser = _parser()
    tokens = parser.parse(markdown)
    # On a phone a row becomes a list, in which each cell must name its column.
    headers: list[str] = []
    column = 0
    for token, following in pairwise(tokens):
        if token.type == "table_open":
            headers = []
        elif token.type == "th_open":
            headers.append("".join(child.content for child in following.children or ()))
        elif token.type == "td_open":
            token.attrSet("data-column", CITATION.sub("", headers[column]))
            column = (column + 1) % len(headers)
    return str(parser.renderer.render(tokens, parser.options, {}))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return parser.disable(["link", "image", "autolink", "reference"])


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("agentlab.dossier"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("dossier.html")
