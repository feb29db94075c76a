"""The citations and the figures of one sentence of a draft."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from agentlab.dossier.evidence.record import Evidence, spelled_out
from agentlab.dossier.prose import typed
from agentlab.dossier.prose.arithmetic import BadArithmetic, calculate
from agentlab.dossier.prose.parts import Briefing, Fault, Figure
from agentlab.dossier.subjects import mentions
from agentlab.dossier.wording import wording
from agentlab.figures.quantities import MONTHS, TIME, Quantity, find_quantities

_CITED = r"(?:f?\d{1,4}|request|unknown)"
CITES = re.compile(rf" ?\[\s*({_CITED}(?:\s*[,;]\s*{_CITED})*)\s*\]", re.IGNORECASE)
REFERS = re.compile(r"\{\s*f?(\d{1,4})\s*\}|\{\s*(?:=|(?=[^{}]*\bf\d))([^{}]{0,200})\}")
_LIST_NUMBER = re.compile(r"^\s*\d{1,2}[.)](?=\s)")
_DETERMINER = re.compile(r"\b(?:the|these|all|les|ces|des|aux) $", re.IGNORECASE)
_BLANK = "\ufffc"


@dataclass
class Parsed:
    """`plain` is the sentence with its references and citations blanked, so offsets hold."""

    text: str
    briefing: Briefing
    plain: str = ""
    figures: list[Figure] = field(default_factory=list)
    cited: list[Evidence] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)
    """Of "request" and "unknown", those that it cites."""
    citation_spans: list[tuple[int, int]] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    _calculated_from: list[Decimal] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.plain = self.text
        for match in CITES.finditer(self.text):
            self._read_citation(match)
        for match in REFERS.finditer(self.text):
            if match[1]:
                self._read_reference(match)
            else:
                self._read_calculation(match)
        self.cited = list(dict.fromkeys(self.cited))
        self._read_typed()
        self.figures.sort(key=lambda figure: figure.start)

    def _blank(self, start: int, end: int) -> None:
        self.plain = self.plain[:start] + _BLANK * (end - start) + self.plain[end:]

    def _read_citation(self, match: re.Match[str]) -> None:
        self._blank(*match.span())
        excerpts = (one for finding in self.briefing.findings for one in finding.excerpts)
        mark = match[0].strip()
        if mark[1].isdigit() and any(mark in excerpt.text for excerpt in excerpts):
            self.figures.append(Figure(match.end() - len(mark), match.end(), [], mark))
            return  # A document's own footnote, copied with its sentence.
        self.citation_spans.append(match.span())
        for name in re.findall(r"\w+", match[1].lower()):
            if name.isalpha():
                self.asides.append(name)
            elif finding := self.briefing.finding(int(name.lstrip("f"))):
                self.cited.append(finding)
            else:
                self.faults.append(Fault("no_finding", f"there is no finding {name}"))

    def _read_reference(self, match: re.Match[str]) -> None:
        finding = self.briefing.finding(int(match[1]))
        if finding is None:
            self._fail(match, Fault("no_finding", f"there is no finding f{match[1]}"))
            return
        quoted = wording(self.briefing.lang)["quote"].format(spelled_out(finding.excerpt))
        figure = self._place(match, finding.value or quoted, [finding])
        added = self._added_unit(figure)
        if added is None or finding.figure is None:
            return
        period = added.per or (added.unit if added.measure in (TIME, MONTHS) else None)
        if period and (added.per or finding.figure.is_money):
            is_stated = typed.states_period(period, finding.excerpt, finding.cell)
            fits = period == finding.figure.per if finding.figure.per else is_stated
        else:
            fits = added.value == 1 and finding.figure.unit in (None, added.unit)
        if not fits:
            advice = f"{match[0]} prints “{figure.printed}”: add no other unit to it"
            self.faults.append(Fault("unsourced", advice, figure.end + added.end - 1))

    def _read_calculation(self, match: re.Match[str]) -> None:
        try:
            calculation = calculate(match[2], self.briefing)
        except BadArithmetic as error:
            self._fail(match, Fault("bad_arithmetic", f"in {match[0]}, {error}", match.end()))
            return
        figure = self._place(match, calculation.printed, calculation.findings)
        figure.working = calculation.working
        self._calculated_from += calculation.given
        result, added = calculation.result, self._added_unit(figure)
        if added and not result.is_money and result.unit and added.unit not in (None, result.unit):
            advice = f"{match[0]} is in the unit of its findings"
            self.faults.append(Fault("unsourced", advice, figure.end + added.end - 1))

    def _fail(self, match: re.Match[str], fault: Fault) -> None:
        self._blank(*match.span())
        self.figures.append(Figure(*match.span(), [], "…"))
        self.faults.append(fault)

    def _place(self, match: re.Match[str], printed: str, findings: list[Evidence]) -> Figure:
        """The figure takes in any of its own words that the writer typed again around it."""
        start, end = match.span()
        if around := re.fullmatch(r"(\D*)\d(?:.*\d)?(\D*)", printed):
            before, after = around[1].split(), around[2].split()
            for words in (before[:count] for count in range(len(before), 0, -1)):
                if again := re.search(rf"(?<!\w){_loosely(words)}\s?$", self.plain[:start]):
                    start = again.start()
                    break
            for words in [*(after[count:] for count in range(len(after))), before[-1:]]:
                again = re.match(rf"\s?{_loosely(words)}(?!\w)", self.plain[end:])
                if words and again:
                    end += again.end()
                    break
        self._blank(start, end)
        self.cited += findings
        self.figures.append(Figure(start, end, findings, printed))
        return self.figures[-1]

    def _added_unit(self, figure: Figure) -> Quantity | None:
        """The scale, unit or period that follows a printed figure, read as if it followed a 1."""
        first, *_ = find_quantities(f"1{self.plain[figure.end :]}", self.briefing.lang) or [None]
        return first if first and first.digits == "1" and first.start == 0 < first.end - 1 else None

    def _read_typed(self) -> None:
        briefing = self.briefing
        masked = _LIST_NUMBER.sub(lambda number: " " * len(number[0]), self.plain)
        names = [*briefing.subjects, *(finding.subject for finding in self.cited)]
        for mention in mentions(masked, [name for name in dict.fromkeys(names) if name]):
            if not masked[mention.start].isdigit() or mention.subject in briefing.subjects:
                blanks = _BLANK * (mention.end - mention.start)
                masked = masked[: mention.start] + blanks + masked[mention.end :]
        excerpts = [excerpt for finding in self.cited for excerpt in finding.excerpts]
        known = [briefing.request, *(f"{e.text} {e.context} {e.file}" for e in excerpts)]
        for name in typed.unknown_names(masked, "\n".join(known)):
            self._unsourced(*name.span())
            masked = masked[: name.start()] + _BLANK * len(name[0]) + masked[name.end() :]
        for quantity in find_quantities(masked, briefing.lang):
            if typed.is_background(quantity, self.cited, briefing.request, briefing.lang):
                continue
            if holders := typed.holders(quantity, masked, self.cited, briefing.lang):
                self.figures.append(Figure(quantity.start, quantity.end, holders, typed=quantity))
            elif not (self._is_requested(quantity) or self._counts_subjects(quantity)):
                self._unsourced(quantity.start, quantity.end)

    def _is_requested(self, quantity: Quantity) -> bool:
        """The request's figure must show as such: by its citation, or in a working."""
        is_shown = "request" in self.asides or quantity.value in self._calculated_from
        asked = find_quantities(self.briefing.request, self.briefing.lang)
        return is_shown and any(map(quantity.restates, asked))

    def _counts_subjects(self, quantity: Quantity) -> bool:
        """As in "the 4 vendors" and "three of them"."""
        if quantity.unit or quantity.per or quantity.value > max(2, len(self.briefing.subjects)):
            return False
        return not quantity.digits or bool(_DETERMINER.search(self.plain[: quantity.start]))

    def _unsourced(self, start: int, end: int) -> None:
        advice = (
            f"“{self.text[start:end]}” is not in what this sentence cites: "
            "write {fN} or {= …}, or cite its source"
        )
        self.faults.append(Fault("unsourced", advice, end))


def _loosely(words: list[str]) -> str:
    return r"\s".join(map(re.escape, words))
