"""A recipe applied inside the database, in SQL that every engine has."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlglot import exp

from agentlab.data.cells import PLACEHOLDERS, Cells
from agentlab.data.databases.copies import as_text, local_table
from agentlab.data.databases.server import Server
from agentlab.data.databases.tables import DATES, NUMBERS, ServerTable, as_decimal
from agentlab.data.dataset import Grain, Kind
from agentlab.data.execution.account import Loaded
from agentlab.data.execution.plan import plan_rows
from agentlab.data.execution.remarks import Remarks
from agentlab.data.execution.scope import ROWS
from agentlab.data.parsing.roles import is_total
from agentlab.data.recipe import LeaveOut, Recipe, literal, quoted
from agentlab.data.sources.table import RawTable
from agentlab.data.sources.workspace import Workspace
from agentlab.errors import UserError
from agentlab.figures.decimals import GROUP_SPACES, digits_pattern

_MOST_SPELLINGS_OF_DATES = 2_000
_FIELDS = {"%Y": "[0-9]{4}", **dict.fromkeys(("%m", "%d", "%H", "%M", "%S"), "[0-9]{1,2}")}


def load_in_place(
    server: Server,
    table: ServerTable,
    sample: RawTable,
    recipe: Recipe,
    remarks: Remarks,
    workspace: Workspace,
) -> tuple[Server, Loaded]:
    if recipe.join:
        raise UserError(
            "A recipe's joins apply only to files.", hint="Join the tables in a view, and name it."
        )
    if recipe.name == "guessed":
        recipe = recipe.edited(leave_out=(*_total_rows(sample), *recipe.leave_out))
    cells = Cells(sample, decimal=recipe.decimal, date_order=recipe.date_order)
    rows, layout = plan_rows(recipe, ServerSource(server, table, sample, cells, workspace))
    server.define(ROWS, rows)
    recipe = recipe.edited(decimal=cells.decimal, date_order=cells.date_order)
    remarks += Remarks(sample.notes, sample.warnings)
    return server, Loaded(server.name, recipe, layout, remarks)


def _total_rows(sample: RawTable) -> list[LeaveOut]:
    """A view with ROLLUP has them. A customer called Total has a date, and they have none."""
    dates = [column for column in sample.columns if column.holds_dates]
    rules = []
    for column in sample.columns:
        labels = sorted(filter(is_total, column.counts)) if column.distinct < 1_000 else []
        tests = [f"{quoted(date.name)} IS NULL" for date in dates[:1]]
        if labels:
            tests.append(f"{quoted(column.name)} IN ({', '.join(map(literal, labels))})")
            rules.append(LeaveOut(reason="total", when=" AND ".join(tests)))
    return rules


def _replaced(text: exp.Expr, old: str, new: str = "") -> exp.Expr:
    return exp.Replace(this=text, expression=exp.convert(old), replacement=exp.convert(new))


@dataclass(frozen=True)
class ServerSource:
    server: Server
    table: ServerTable
    sample: RawTable
    cells: Cells
    workspace: Workspace

    @property
    def headers(self) -> Sequence[str]:
        return self.table.headers

    def kind(self, header: str) -> Kind:
        stored = self.table.columns[header].stored
        if stored in DATES:
            return "date"
        if stored in NUMBERS and not self.sample.column(header).filled:
            return "number"
        kind = self.cells.kind(header)
        # Parsing dates in a database is slow, so only the recipe's own are parsed.
        return "text" if kind == "date" else kind

    def typed(self, header: str, kind: Kind, *, essential: bool) -> exp.Expr:
        stored = self.table.columns[header].stored
        if kind == "text":
            return self._label(header) if stored == "text" else self._text(header)
        if stored in (NUMBERS if kind == "number" else DATES):
            return self.table.value(header)
        return self._parsed_number(header, essential) if kind == "number" else self._date(header)

    def written(self, header: str) -> exp.Expr:
        return exp.cast(self.table.cell(header), "text")

    def date_of(self, year: str, month: str, day: str | None) -> exp.Expr:
        parts = [year, month, *filter(None, [day])]
        return self._looked_up(parts, lambda cells: cells.date_of(year, month, day))

    def grain(self, header: str) -> Grain:
        grain = self.cells.grain(header)
        # The first rows of a large table may all fall on one first of the month.
        is_one_day = self.sample.column(header).distinct < 3
        return "day" if is_one_day and grain != "hour" else grain

    def decimal(self, number: exp.Expr) -> exp.Expr:
        return as_decimal(number)

    def relation(self) -> exp.Expr:
        return self.table.relation.copy()

    def _text(self, header: str) -> exp.Expr:
        return exp.Trim(this=self.written(header))

    def _matches(self, text: exp.Expr, pattern: str) -> exp.Expr:
        # Snowflake has no groups without capture.
        whole = exp.convert(f"^({pattern.replace('(?:', '(')})$")
        if self.table.dialect == "mysql":  # MariaDB lacks MySQL's REGEXP_LIKE.
            return exp.Anonymous(this="REGEXP_INSTR", expressions=[text.copy(), whole]) > 0
        return exp.RegexpLike(this=text.copy(), expression=whole)

    def _label(self, header: str) -> exp.Expr:
        """Spellings that differ by case become the commonest one."""
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for cell, count in self.sample.column(header).counts.items():
            spellings[cell.strip().lower()][cell.strip()] += count
        key = exp.Lower(this=self._text(header))
        label = exp.case().when(key.isin(*PLACEHOLDERS), exp.null())
        for lowered, counts in spellings.items():
            if len(counts) > 1:
                commonest = exp.convert(counts.most_common(1)[0][0])
                label = label.when(key.eq(lowered), commonest, copy=False)
        return label.else_(self._text(header), copy=False)

    def _parsed_number(self, header: str, essential: bool) -> exp.Expr:
        mark = self.cells.mark(header, strict=essential)
        text = self._text(header)
        written = "".join(self.sample.column(header).counts)
        for unit in sorted(self.sample.column(header).notation.units, key=len, reverse=True):
            text = _replaced(exp.Upper(this=text), unit.upper())
        if "(" in written:
            text = _replaced(_replaced(text, "(", "-"), ")")
        for space in sorted(set(written) & set(GROUP_SPACES)):
            text = _replaced(text, space)
        digits = _replaced(text.copy(), ",") if mark == "." else _replaced(text.copy(), ".")
        number = as_decimal(digits if mark == "." else _replaced(digits, ",", "."))
        pattern = digits_pattern(mark).replace(GROUP_SPACES, "")
        return exp.case().when(self._matches(text, f"-?{pattern}"), number)

    def _date(self, header: str) -> exp.Expr:
        layout = self.cells.date_format(header)
        pieces = re.findall(r"%.|.", layout or "%?")
        if any(piece.startswith("%") and piece not in _FIELDS for piece in pieces):
            order = self.cells.date_order
            return self._looked_up([header], lambda cells: cells.date(header), order)
        pattern = "".join(_FIELDS.get(piece, f"[{piece}]") for piece in pieces)
        parsed = exp.StrToTime(this=self._text(header), format=exp.convert(layout))
        guard = self._matches(self._text(header), pattern)
        return exp.case().when(guard, exp.cast(parsed, "timestamp"))

    def _looked_up(
        self, headers: Sequence[str], date_sql: Callable[[Cells], str], order: str | None = None
    ) -> exp.Expr:
        """Month names and the like are read here, once each, and sent back as a list."""
        texts = [self._text(header) for header in headers]
        distinct = exp.select(*texts).distinct().from_(self.relation())
        found = self.server.fetch(distinct.limit(_MOST_SPELLINGS_OF_DATES + 1))
        if len(found) > _MOST_SPELLINGS_OF_DATES:
            raise UserError(
                f"{headers[0]!r} holds dates as text, in a form that the database cannot read.",
                hint="Cast the column to a date in a view, and pass that view to --table.",
            )
        rows = ([as_text(value) for value in row] for row in found)
        local = local_table(self.server.name, headers, rows, self.workspace)
        parsed = date_sql(Cells(local, date_order=order))
        dates = exp.case()
        for *cells, moment in self.workspace.fetch(f"SELECT *, {parsed} FROM {local.relation}"):
            if moment:
                tests = (text.eq(cell) for text, cell in zip(texts, cells, strict=True) if cell)
                dates = dates.when(exp.and_(*tests), exp.convert(str(moment)), copy=False)
        return exp.cast(dates if dates.args["ifs"] else exp.null(), "timestamp")
