"""Follow a finding to its excerpts, and refuse it if they do not bear it out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agentlab.dossier.corpus import Corpus, Excerpt
from agentlab.dossier.evidence.record import Evidence, language_in, years_in
from agentlab.dossier.evidence.values import find_value
from agentlab.dossier.schemas import Finding
from agentlab.dossier.subjects import named_in
from agentlab.figures.quantities import find_quantities
from agentlab.figures.text import fold
from agentlab.language import Language

MOST_EXCERPTS = 3


class Refused(Exception):
    """Why a finding cannot be kept, in words for the researcher."""


@dataclass(frozen=True)
class Reader:
    corpus: Corpus
    subjects: Sequence[str]
    lang: Language

    def read(self, finding: Finding) -> Evidence:
        spellings = {fold(subject): subject for subject in self.subjects}
        named = named_in(finding.subject, self.subjects)
        subject = spellings.get(fold(finding.subject), named[0] if len(named) == 1 else "")
        evidence = self._with_value(
            finding.value,
            Evidence(
                subject or finding.subject.strip(),
                finding.criterion.strip(),
                self._excerpts(finding.ids),
                status=finding.status,
            ),
        )
        self._check_year(evidence)
        if subject:
            self._check_subject(evidence)
        return replace(evidence, doubtful=self._follows_a_rival(evidence))

    def _excerpts(self, ids: Sequence[str]) -> tuple[Excerpt, ...]:
        if not ids:
            raise Refused("it has no id")
        try:
            distinct = list(dict.fromkeys(given.strip(" []").lower() for given in ids))
            return tuple(map(self.corpus.excerpt, distinct[:MOST_EXCERPTS]))
        except KeyError:
            raise Refused("no sentence or row has this id") from None

    def _with_value(self, wanted: str, evidence: Evidence) -> Evidence:
        asked = f"{evidence.subject} {evidence.criterion}"
        for excerpt in evidence.excerpts:
            if value := find_value(wanted, excerpt, asked, self.lang):
                others = (other for other in evidence.excerpts if other != excerpt)
                return replace(
                    evidence,
                    excerpts=(excerpt, *others),
                    value=value.printed,
                    figure=value.figure,
                    cell=value.cell,
                )
        if any(map(str.isdigit, wanted)):
            raise Refused("the value is not in the sentence or row that it points at")
        for neighbour in self.corpus.around(evidence.excerpt.id, 1):
            if find_value(wanted, neighbour, asked, self.lang):
                raise Refused(f"the value is in {neighbour.id}")
        return evidence  # A "yes" or a translation: the sentence will speak for itself.

    def _check_year(self, evidence: Evidence) -> None:
        asked = years_in(evidence.criterion)
        in_table = asked & years_in(evidence.excerpt.columns)
        if evidence.cell and in_table and in_table.isdisjoint(years_in(evidence.column)):
            raise Refused(f"the value is in the column {evidence.column!r}")

    def _check_subject(self, evidence: Evidence) -> None:
        subject, excerpt = evidence.subject, evidence.excerpt
        in_column = named_in(evidence.column, self.subjects)
        in_text = named_in(" ".join(one.text for one in evidence.excerpts), self.subjects)
        around = named_in(f"{excerpt.heading} {excerpt.caption} {excerpt.file}", self.subjects)
        # A vendor's own sheet may name a rival in passing; a row is about the name that it holds.
        named = in_column or (in_text if excerpt.cells and in_text else in_text + around)
        if named and subject not in named:
            raise Refused(f"it is about {named[0]}, not {subject}")
        if named or self.corpus.search(subject, 1, files=[excerpt.file], subject=subject):
            return
        if self.corpus.files_about(subject) or not self.corpus.mentions(subject):
            raise Refused(f"{excerpt.file} never names {subject}")

    def _follows_a_rival(self, evidence: Evidence) -> bool:
        """In a sentence on several subjects, the figure may be another's."""
        excerpt = evidence.excerpt
        if evidence.figure is None or excerpt.cells or evidence.subject not in self.subjects:
            return False
        figures = find_quantities(excerpt.text, language_in(excerpt, self.lang))
        start = max((q.end for q in figures if q.end <= evidence.figure.start), default=0)
        before = named_in(excerpt.text[start : evidence.figure.start], self.subjects)
        return bool(before) and evidence.subject not in before
