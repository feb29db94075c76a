"""Code checks each finding against its file, and each figure of a dossier against the findings."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from agentlab.config import Language
from agentlab.dossier.binding.amounts import Amount, figures, readings
from agentlab.dossier.binding.names import Names, words
from agentlab.dossier.binding.statements import Binding, Statement, statements
from agentlab.dossier.corpus import Corpus, Located
from agentlab.dossier.corpus.terms import terms
from agentlab.dossier.schemas import Finding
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
        for figure in _outside(names, text, detect_language(text)):
            written = text[slice(*figure.span)]
            if not any(a.equals(b) for a in (figure, *readings(written)) for b in known):
                return f"the figure {written} is not in the quote"
    return located


def unsupported_figures(
    markdown: str, findings: Sequence[Finding], *, request: str, lang: Language
) -> list[Unsupported]:
    """The figures that neither the request nor a finding on the same subject holds."""
    evidence = _Evidence(findings, _names(findings, request))
    asked = readings(request)
    unsupported = []
    for statement, figure, binding in _bound_figures(markdown, evidence.names, lang):
        if any(map(figure.equals, asked)) or _is_rank(statement):
            continue
        if (subject := evidence.lacking(figure, binding, statement)) is not None:
            start, end = statement.passage.span(*figure.span)
            unsupported.append(Unsupported(start, end, markdown[start:end], subject))
    return unsupported


class _Evidence:
    def __init__(self, findings: Sequence[Finding], names: Names) -> None:
        self.names = names
        self._findings = findings
        self._sources = [source for finding in findings for source in self._sources_in(finding)]

    def lacking(self, figure: Amount, binding: Binding, statement: Statement) -> str | None:
        """The subject for which nothing supports this figure, or None if it is supported."""
        sources = [source for source in self._sources if figure.equals(source.amount)]
        if not sources:
            return ", ".join(binding.subjects)
        owners = [subject for source in sources for subject in source.subjects]
        lacking = [subject for subject in binding.subjects if not _any_same([subject], owners)]
        # "A and B cost 12 €" holds for both, unlike "A and B cost 12 to 15 €".
        for_each = binding.stated and len(figures(statement.passage.text, "en")) == 1
        if not lacking or (len(lacking) < len(binding.subjects) and not for_each):
            return None
        if any(self._is_background(source, figure, binding, statement) for source in sources):
            return None
        return ", ".join(lacking)

    def _is_background(
        self, source: _Source, figure: Amount, binding: Binding, statement: Statement
    ) -> bool:
        """Whether the sentence mentions this figure without giving it to its subject."""
        finding = source.finding
        if _any_same(statement.nouns, source.subjects):
            return True
        if figure.is_year:  # "In 2025, A overtook B."
            return _any_same([mention.subject for mention in statement.mentions], source.subjects)
        nearby = statement.passage.text[max(figure.start - 30, 0) : figure.end + 15]
        if _REQUIREMENT.search(fold(nearby)):  # "A misses the 200 ms target."
            return _REQUIREMENT.search(fold(f"{finding.subject} {finding.quote}")) is not None
        # A sentence that names nobody may have moved on, though not to a rival of its topic.
        criteria = {fold(f.criterion) for f in self._findings if f.subject in source.subjects}
        rivals = [f.subject for f in self._findings if fold(f.criterion) in criteria]
        return not (binding.stated or statement.refers_back or _any_same(binding.subjects, rivals))

    def _sources_in(self, finding: Finding) -> Iterator[_Source]:
        """A quote that compares subjects supports each one's own figure, not the others'."""
        said = f"{finding.claim}\n\n---\n\n{' '.join(finding.quote.split())}"
        bound = list(_bound_figures(said, self.names, detect_language(said)))
        values = [
            (value, other.subject)
            for other in self._findings
            if other.quote == finding.quote
            for value in readings(other.value)
        ]
        for amount in _quoted(finding) + _years(f"{finding.file} {finding.claim}"):
            subjects = [subject for value, subject in values if value.equals(amount)]
            subjects += [s for _, figure, to in bound if figure.equals(amount) for s in to.subjects]
            if not subjects or amount.is_year:
                subjects.append(finding.subject)
            yield _Source(amount, subjects, finding)


def _bound_figures(
    markdown: str, names: Names, lang: Language
) -> Iterator[tuple[Statement, Amount, Binding]]:
    for statement in statements(markdown, names):
        found = _outside(names, statement.passage.text, lang)
        for figure in found:
            yield statement, figure, statement.bind(figure.span, figure.alike(found))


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


def _any_same(subjects: Sequence[str], others: Sequence[str]) -> bool:
    """A name covers its longer forms: Acme is Acme Pro, which is not Acme Basic."""
    pairs = product(*([set(words(name)) for name in side] for side in (subjects, others)))
    return any(a <= b or b <= a for a, b in pairs)


def _is_rank(statement: Statement) -> bool:
    cell = statement.passage
    return (
        cell.kind == "cell"
        and fold(cell.headers[cell.column]) in _RANK_HEADERS
        and cell.text.isdigit()
    )
