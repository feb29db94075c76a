"""`dossier.html`: one file with no script, in which each citation opens its source in context."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markdown_it import MarkdownIt
from markupsafe import Markup

from agentlab.dossier.assembly import Dossier, Source
from agentlab.dossier.corpus import Corpus, Excerpt
from agentlab.dossier.prose.parts import CITATION
from agentlab.dossier.wording import wording

_NEIGHBOURS = 2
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

    # A citation stays on the line of the word before it.
    findings = _html(dossier.findings.replace(" \ue000", "\u2060\ue000"))
    findings = findings.replace("<table>", '<div class="scrolls"><table>')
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
    return str(_parser().render(markdown))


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
