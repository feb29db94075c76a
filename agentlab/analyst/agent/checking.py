"""What to ask a model to repair, and how to mark what is still wrong after that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Literal

from agentlab.analyst.agent.printed import is_among
from agentlab.analyst.agent.prose import Piece, Prose
from agentlab.analyst.agent.references import References
from agentlab.analyst.agent.wording import phrase
from agentlab.data.facts import Fact
from agentlab.figures.numbers import Number

if TYPE_CHECKING:
    from agentlab.verify import Claim

# One character for another, so that the checker's offsets are the text's own.
_WITHOUT_MARKUP = str.maketrans(dict.fromkeys("`~|<>[]", " "))


@dataclass(frozen=True)
class Checks:
    """The figures of a text by verdict, before any was corrected or struck."""

    verified: int = 0
    """Written by code from a reference, or typed and found right."""
    wrong: int = 0
    unchecked: int = 0
    from_code: int = 0
    """Outside our facts, but printed by the model's code as it ran on real results."""


@dataclass(frozen=True)
class _Verdict:
    start: int
    end: int
    standing: Literal["verified", "wrong", "unchecked", "from_code"]
    correction: str | None = None
    copied_from: Fact | None = None


def problems(references: References, text: str, computed: set[Decimal]) -> Iterator[str]:
    """They quote the model's own text alone, so a repair request can name no one."""
    for piece in references.pieces(text):
        if piece.source == "struck":
            yield f"{piece.text} does not exist."
        for figure in references.typed_figures(piece.text) if piece.source == "typed" else ():
            if not is_among(figure, computed):
                yield f"You typed {piece.text[figure.start : figure.end]} instead of a reference."
    for fact, subject in references.misplaced(text):
        yield f"{{{fact.id}}} is not about {subject.written}."


class Checker:
    """Finishes the texts of one answer, which share their notes and their count of verdicts."""

    def __init__(self, references: References, computed: set[Decimal]) -> None:
        self.references = references
        self.computed = computed
        self.note_numbers: dict[str, int] = {}
        self.has_a_real_figure = False
        """Whether any figure so far was found to come from the data."""
        self._standings: Counter[str] = Counter()

    @property
    def checks(self) -> Checks:
        return Checks(**self._standings)

    def prose(self, text: str) -> Prose:
        pieces = list(self.references.pieces(text))
        misplaced = {fact.id for fact, _ in self.references.misplaced(text)}
        claims = self._claims(pieces)
        finished: list[Piece] = []
        offset = 0
        for piece in pieces:
            if piece.source == "typed":
                finished.extend(
                    self._marked(piece.text, self._verdicts(piece.text, offset, claims))
                )
            else:
                finished.extend(self._counted(piece, misplaced))
            offset += len(piece.text)
        return Prose([piece for piece in finished if piece.text], self.note_numbers)

    def _claims(self, pieces: Sequence[Piece]) -> list[Claim]:
        """The checker reads code's pieces only as the context of what was typed."""
        from agentlab.verify import check_text

        whole = "".join(piece.text for piece in pieces).translate(_WITHOUT_MARKUP)
        claims = check_text(whole, self.references.tool.dataset)
        # "It leads" may be true of a query's region or year, which the sentence does not repeat.
        judges_words = not any(piece.fact and _is_narrowed(piece.fact) for piece in pieces)
        return [claim for claim in claims if judges_words or any(map(str.isdigit, claim.text))]

    def _verdicts(self, text: str, offset: int, claims: Sequence[Claim]) -> list[_Verdict]:
        """On each typed figure, even one that the checker passed over, and on each wrong word."""
        own = [
            _Verdict(claim.start - offset, claim.end - offset, claim.verdict, claim.correction)
            for claim in claims
            if offset <= claim.start and claim.end <= offset + len(text)
        ]
        verdicts = []
        for figure in self.references.typed_figures(text):
            claim = next((c for c in own if c.start < figure.end and figure.start < c.end), None)
            verdicts.append(self._verdict(figure, claim))
        in_words = (c for c in own if not any(map(str.isdigit, text[c.start : c.end])))
        verdicts.extend(claim for claim in in_words if claim.standing == "wrong")
        return sorted(verdicts, key=lambda verdict: verdict.start)

    def _verdict(self, figure: Number, claim: _Verdict | None) -> _Verdict:
        if claim and claim.standing == "verified":
            return claim
        source = self.references.source_of(figure)
        # A true copy is not "corrected" for want of the filter that its sentence leaves out.
        if claim and claim.standing == "wrong" and not (source and _is_narrowed(source)):
            return claim
        if is_among(figure, self.computed):
            return _Verdict(figure.start, figure.end, "from_code")
        return _Verdict(figure.start, figure.end, "unchecked", copied_from=source)

    def _counted(self, piece: Piece, misplaced: set[str]) -> Iterator[Piece]:
        yield piece
        if piece.source == "struck":
            self._standings["wrong"] += 1
            yield self._remark("invented")
        elif piece.fact:
            self.has_a_real_figure = True
            self.note_numbers.setdefault(piece.fact.id, len(self.note_numbers) + 1)
            self._standings["unchecked" if piece.fact.id in misplaced else "verified"] += 1
            if piece.fact.id in misplaced:
                yield self._remark("misplaced", label=piece.fact.label)

    def _marked(self, text: str, verdicts: list[_Verdict]) -> Iterator[Piece]:
        done = 0
        for verdict in verdicts:
            self._standings[verdict.standing] += 1
            is_real = verdict.standing in ("verified", "from_code")
            self.has_a_real_figure |= is_real or bool(verdict.copied_from or verdict.correction)
            if verdict.standing == "verified" or verdict.start < done:
                continue
            if verdict.standing == "wrong":
                yield Piece(text[done : verdict.start])
                yield Piece(text[verdict.start : verdict.end], "struck")
                if verdict.correction:
                    yield Piece(f" {verdict.correction}", "remark")
                yield self._remark("corrected" if verdict.correction else "wrong")
            else:
                yield Piece(text[done : verdict.end])
                source = verdict.copied_from
                name = "misplaced" if source else verdict.standing
                yield self._remark(name, label=source.label if source else "")
            done = verdict.end
        yield Piece(text[done:])

    def _remark(self, name: str, **values: str) -> Piece:
        return Piece(f" [{phrase(name, self.references.tool.book.lang, **values)}]", "remark")


def _is_narrowed(fact: Fact) -> bool:
    return bool(fact.filters or fact.period)
