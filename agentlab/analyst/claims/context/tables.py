"""The setting that a table gives each of its cells: its header, its row, and their neighbours."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from agentlab.analyst.claims.context.labels import Label, Reader, Setting
from agentlab.analyst.claims.parsing.mentions import Mention
from agentlab.analyst.claims.scope import BLANK, TIME, Scope, gathered, only
from agentlab.analyst.claims.vocabulary import GLUE, SUPERLATIVES, Cue
from agentlab.analyst.claims.vocabulary.words import phrase
from agentlab.figures.markdown import Passage


class Table:
    def __init__(self, cells: Sequence[Passage], reader: Reader) -> None:
        self.reader = reader
        self.headers = [reader.label(text) for text in cells[0].headers]
        self.rows: dict[int | None, list[Label]] = {}
        above = ""
        for item, texts in {cell.item: cell.row for cell in cells}.items():
            above = texts[0] or above  # A blank first cell repeats the one above.
            self.rows[item] = list(map(self._read_cell, (above, *texts[1:]), self.headers))

    def is_mere_label(self, cell: Passage) -> bool:
        """Whether the cell's digits are a rank or part of a member's name, and so no claim."""
        is_name = not self.rows[cell.item][cell.column].has_figure
        is_rank = self.headers[cell.column].says(Cue.RANKING) and cell.text.isdecimal()
        return is_rank or (is_name and self.reader.label(cell.text).has_figure)

    def around(self, cell: Passage, setting: Setting) -> Setting:
        header = self.headers[cell.column]
        names = self._row_names(cell)
        row = list(names.values())
        corners = [self.headers[column] for column in names]
        scope = Scope()
        base = setting.base
        for label in (*corners, *row, header):
            scope, base = scope.merged(label.scope, keep_narrow=True), base.plus(label.base)
        remainder = self._remainder(row, corners)
        scope = scope.plus(remainder)
        in_row = {axis for label in row for axis in label.scope}
        across = self._in_headers(cell.column).without(*header.scope, *header.base)
        peers = self._in_rows.without(*in_row, *scope.members).plus(across)
        # A "Best month" column does not limit the rest of its row, and "Total" may be a member.
        loose = {
            axis
            for label, corner in zip(row, corners, strict=True)
            if corner.says(*SUPERLATIVES) or label.says(Cue.TOTAL)
            for axis in label.scope.without(TIME if label.says(Cue.TOTAL) else "")
        }
        return replace(
            setting,
            scope=setting.scope.merged(scope),
            base=base,
            loose=setting.loose - set(scope) | loose,
            labels=_words([header, *row]),
            titles=self._measure_beside(cell.column) + _words(corners) + setting.titles,
            peers=peers,
            unit=next((one.unit for one in (header, *row, *corners) if one.unit), setting.unit),
            unknown_row=bool(row) and not remainder and not any(map(_is_telling, _words(row))),
            rank=self._rank(cell) if all(column > cell.column for column in names) else None,
        )

    def _read_cell(self, text: str, header: Label) -> Label:
        """Under a column's name, a whole cell may be a member, even `1042` or `May`."""
        label = self.reader.label(text)
        columns = {word.noun for word in header.words}
        for column, member in self.reader.scanner.names.members.get(phrase(text), ()):
            if column in columns and not any(word.cues for word in header.words):
                cues = frozenset({Cue.TOTAL} if label.says(Cue.TOTAL) else ())
                name = Mention(0, len(text), text, cues, axis=column, items=(member,))
                return Label((name,), only(column, member))
        return label

    def _row_names(self, cell: Passage) -> dict[int, Label]:
        """The cells that say what a row is about: those on the left, or else the next one."""
        names = {
            column: label
            for column, label in enumerate(self.rows[cell.item])
            if not label.has_figure and any(w.axis or w.text[0].isalpha() for w in label.words)
        }
        left = [column for column in names if column < cell.column]
        right = [column for column in names if column > cell.column]
        return {column: names[column] for column in left or right[:1]}

    def _remainder(self, row: list[Label], corners: list[Label]) -> Scope:
        """The members behind a row such as `(others)` or `(unlabelled)`."""
        nouns = [word.noun for word in _words(corners)] + list(self._in_rows)
        column = next((noun for noun in nouns if noun in self.reader.ledger.columns), None)
        if column is None or any(column in label.scope for label in row):
            return Scope()
        if any(label.says(Cue.BLANK) for label in row):
            return only(column, BLANK)
        if not any(label.says(Cue.OTHERS) for label in row) or column not in self._in_rows:
            return Scope()
        shown = set(self._in_rows[column])
        if any(labels[0].says(Cue.BLANK) for labels in self.rows.values()):
            shown.add(BLANK)
        return only(column, *tuple(m for m in self.reader.ledger.members(column) if m not in shown))

    @cached_property
    def _in_rows(self) -> Scope:
        labels = (label for row in self.rows.values() for label in row[:2])
        return gathered(label.scope for label in labels if not label.has_figure)

    def _in_headers(self, column: int) -> Scope:
        scopes = [header.scope for header in self.headers]
        return gathered(scopes[1:column]) or gathered(scopes[1:])

    def _measure_beside(self, column: int) -> tuple[Mention, ...]:
        """A bare `Change` or `Share` is that of the column before it."""
        words = _words(self.headers[:column])[::-1]
        return tuple(word for word in words if word.says(Cue.AMOUNT, Cue.QUANTITY))[:1]

    def _rank(self, cell: Passage) -> int | None:
        for text, header in zip(cell.row, self.headers, strict=True):
            if header.says(Cue.RANKING) and text.isdecimal() and len(text) < 7:
                return int(text)
        return None


def _is_telling(word: Mention) -> bool:
    return bool(word.axis or word.cues - {Cue.AND, Cue.TO, Cue.OTHERS, Cue.BLANK, *GLUE})


def _words(labels: Iterable[Label]) -> tuple[Mention, ...]:
    return tuple(word for label in labels for word in label.words)
