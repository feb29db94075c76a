"""What to ask a model to repair, and how to mark what is still wrong after that."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from agentlab.analyst.agent.printed import is_among
from agentlab.analyst.agent.prose import Piece, Prose
from agentlab.analyst.agent.references import References
from agentlab.analyst.agent.wording import phrase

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
    standing: str
    correction: str | None = None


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
        self._standings: Counter[str] = Counter()

    @property
    def checks(self) -> Checks:
        return Checks(**self._standings)

    def prose(self, text: str) -> Prose:
        pieces = list(self.references.pieces(text))
        misplaced = {fact.id for fact, _ in self.references.misplaced(text)}
        finished: list[Piece] = []
        for piece, verdicts in zip(pieces, self._verdicts(pieces), strict=True):
            if piece.source == "typed":
                finished.extend(self._marked(piece.text, verdicts))
                continue
            finished.append(piece)
            if piece.source == "struck":
                self._standings["wrong"] += 1
                finished.append(self._remark("invented"))
            elif piece.fact:
                self.note_numbers.setdefault(piece.fact.id, len(self.note_numbers) + 1)
                self._standings["unchecked" if piece.fact.id in misplaced else "verified"] += 1
                if piece.fact.id in misplaced:
                    finished.append(self._remark("misplaced", label=piece.fact.label))
        return Prose([piece for piece in finished if piece.text], self.note_numbers)

    def _verdicts(self, pieces: Sequence[Piece]) -> Iterator[list[_Verdict]]:
        """For each piece, the verdicts on what was typed in it. Code's pieces are only context."""
        for piece in pieces:
            yield self._on_typed_figures(piece.text, []) if piece.source == "typed" else []

    def _on_typed_figures(self, text: str, claims: list[_Verdict]) -> list[_Verdict]:
        """A figure that the checker passed over is unchecked, and never left unmarked."""
        verdicts = [claim for claim in claims if claim.standing == "wrong"]
        for figure in self.references.typed_figures(text):
            found = {c.standing for c in claims if c.start < figure.end and figure.start < c.end}
            if "wrong" not in found:
                otherwise = "from_code" if is_among(figure, self.computed) else "unchecked"
                standing = "verified" if "verified" in found else otherwise
                verdicts.append(_Verdict(figure.start, figure.end, standing))
        return sorted(verdicts, key=lambda verdict: verdict.start)

    def _marked(self, text: str, verdicts: list[_Verdict]) -> Iterator[Piece]:
        done = 0
        for verdict in verdicts:
            self._standings[verdict.standing] += 1
            if verdict.standing == "verified" or verdict.start < done:
                continue
            if verdict.standing != "wrong":
                yield Piece(text[done : verdict.end])
                yield self._remark(verdict.standing)
            else:
                yield Piece(text[done : verdict.start])
                yield Piece(text[verdict.start : verdict.end], "struck")
                if verdict.correction:
                    yield Piece(f" {verdict.correction}", "remark")
                yield self._remark("corrected" if verdict.correction else "wrong")
            done = verdict.end
        yield Piece(text[done:])

    def _remark(self, name: str, **values: str) -> Piece:
        return Piece(f" [{phrase(name, self.references.tool.book.lang, **values)}]", "remark")
