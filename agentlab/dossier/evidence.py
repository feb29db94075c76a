"""Code checks each finding against its file, and each figure of a dossier against the findings."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentlab.config import Language
from agentlab.dossier.amounts import Amount, figures, readings
from agentlab.dossier.corpus import Corpus, Located
from agentlab.dossier.corpus.terms import terms
from agentlab.dossier.names import Names, words
from agentlab.dossier.schemas import Finding
from agentlab.dossier.subjects import Binding, Statement, statements
from agentlab.figures.text import detect_language, fold

MAX_QUOTE_CHARS = 500
_REQUIREMENT = re.compile(
    r"\b(?:seuil|plafond|budget|exig|requi|impos|cible|objectif|cahier des charges|besoin|doi[tv]"
    r"|threshold|ceiling|target|must|mandat)"
)
_RANK_HEADERS = ("#", "n°", "no", "rang", "rank", "priorite", "priority", "etape", "step")


@dataclass(frozen=True)
class Unsupported:
    start: int
    end: int
    """Offsets in the Markdown."""
    text: str
    subject: str
    """Whom the figure was given to; empty for nobody."""


@dataclass(frozen=True)
class _Source:
    amount: Amount
    subjects: Sequence[str]
    finding: Finding


def check_finding(finding: Finding, corpus: Corpus) -> Located | str:
    """Where the quote stands in its file, or why the finding cannot be kept."""
    if not words(finding.quote):
        return "the quote is empty"
    if len(" ".join(finding.quote.split())) > MAX_QUOTE_CHARS:
        return f"the quote is over {MAX_QUOTE_CHARS} characters, not a sentence or two"
    try:
        located = corpus.locate(finding.file, finding.quote)
    except KeyError:
        return "no such file in the corpus"
    if located is None:
        return "the quote is not in the file, word for word"
    # A claim may date itself by its document, as in "the 2025 audit".
    known = _quoted(finding) + _years(f"{finding.file} {corpus.title(finding.file)}")
    names = Names({finding.subject: finding.subject})
    for text in (finding.value, finding.claim):
        for readings_of_one in zip(
            *(_outside(names, text, lang) for lang in ("fr", "en")), strict=False
        ):
            if not any(figure.equals(source) for figure in readings_of_one for source in known):
                return f"the figure {text[slice(*readings_of_one[0].span)]} is not in the quote"
    return located


def unsupported_figures(
    markdown: str, findings: Sequence[Finding], *, request: str, lang: Language
) -> list[Unsupported]:
    """The figures that neither the request nor a finding on the same subject holds."""
    names = _names(findings, request)
    sources = [source for finding in findings for source in _sources(finding, names)]
    asked = readings(request)
    unsupported = []
    for statement in statements(markdown, names):
        found = [] if _is_rank(statement) else _outside(names, statement.passage.text, lang)
        for figure in found:
            binding = statement.bind(figure.span, figure.alike(found))
            holders = (source for source in sources if figure.equals(source.amount))
            if any(map(figure.equals, asked)) or any(
                _supports(source, figure, binding, statement, findings) for source in holders
            ):
                continue
            start, end = statement.passage.span(*figure.span)
            subject = ", ".join(binding.subjects)
            unsupported.append(Unsupported(start, end, markdown[start:end], subject))
    return unsupported


def _supports(
    source: _Source,
    figure: Amount,
    binding: Binding,
    statement: Statement,
    findings: Sequence[Finding],
) -> bool:
    nouns = [mention.subject for mention in statement.mentions if mention.common]
    given_to = (*binding.subjects, *nouns)
    if not binding.subjects or any(_same(a, b) for a in given_to for b in source.subjects):
        return True
    if figure.is_year:  # it dates the whole sentence, as in "in 2025, A overtook B"
        return any(_same(m.subject, b) for m in statement.mentions for b in source.subjects)
    # "A misses the 200 ms target" does not give 200 ms to A.
    finding = source.finding
    nearby = statement.passage.text[max(figure.start - 30, 0) : figure.end + 15]
    if _REQUIREMENT.search(fold(nearby)):
        return _REQUIREMENT.search(fold(f"{finding.subject} {finding.quote}")) is not None
    # A sentence that names nobody may have moved on, though not to a rival of its topic.
    criteria = {fold(f.criterion) for f in findings if f.subject == finding.subject}
    rivals = {f.subject for f in findings if fold(f.criterion) in criteria}
    is_rival = any(_same(a, b) for a in binding.subjects for b in rivals)
    return not (binding.stated or is_rival or statement.refers_back)


def _sources(finding: Finding, names: Names) -> Iterator[_Source]:
    """A quote that compares two subjects supports each one's own figure, not the other's."""
    lang = detect_language(finding.quote)
    elsewhere: list[tuple[Amount, Sequence[str]]] = []
    own = readings(finding.value)
    for statement in statements(" ".join(finding.quote.split()), names):
        found = figures(statement.passage.text, lang)
        for figure in found:
            binding = statement.bind(figure.span, figure.alike(found))
            elsewhere.append((figure, binding.subjects or [finding.subject]))
    for amount in _quoted(finding) + _years(f"{finding.file} {finding.claim}"):
        subjects = [name for figure, bound in elsewhere if figure.equals(amount) for name in bound]
        if not subjects or amount.is_year or any(map(amount.equals, own)):
            subjects.append(finding.subject)
        yield _Source(amount, subjects, finding)


def _quoted(finding: Finding) -> list[Amount]:
    quote = " ".join(finding.quote.split())
    if finding.file.lower().endswith(".csv") and ";" not in quote:
        quote = " ; ".join(next(csv.reader([quote]), []))
    return readings(quote)


def _years(text: str) -> list[Amount]:
    return [amount for amount in readings(re.sub(r"\D", "; ", text)) if amount.is_year]


def _outside(names: Names, text: str, lang: Language) -> list[Amount]:
    """The figures of a text, less the digits in the names of its subjects."""
    mentions = names.find(text)
    return [
        figure
        for figure in figures(text, lang)
        if not any(mention.start <= figure.start < mention.end for mention in mentions)
    ]


def _names(findings: Sequence[Finding], request: str) -> Names:
    subjects = [finding.subject for finding in findings]
    # "Acme" names "Acme Cloud" too, if the capital shows a proper name.
    short = [
        first
        for first, *others in filter(None, map(str.split, subjects))
        if others and first[0].isupper() and others[0][0].isupper() and terms(first)
    ]
    # A subject that the request lists with the others is a rival even with no finding.
    name = r"[A-ZÀ-Ý][\w-]+"
    lists = re.findall(rf"\b{name}(?:(?:, |,? (?:et|and|ou|or|vs) ){name})+", request)
    groups = (re.findall(name, listed) for listed in lists)
    listed = [n for group in groups if {*group} & {*subjects, *short} for n in group]
    return Names({name: name for name in (*listed, *short, *subjects)})


def _same(subject: str, other: str) -> bool:
    """ "Acme" covers "Acme Pro", which does not cover "Acme Basic"."""
    a, b = set(words(subject)), set(words(other))
    return a <= b or b <= a


def _is_rank(statement: Statement) -> bool:
    cell = statement.passage
    return (
        cell.kind == "cell"
        and fold(cell.headers[cell.column]) in _RANK_HEADERS
        and cell.text.isdigit()
    )
