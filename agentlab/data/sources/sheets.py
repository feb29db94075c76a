"""Which of a workbook's sheets hold the sales, which stand beside them, and which restate them."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from agentlab.data.parsing import vocabulary as v
from agentlab.data.parsing.dates import possible_date
from agentlab.data.parsing.roles import Figure, is_document, is_total
from agentlab.data.parsing.words import mentions
from agentlab.data.questions import Answer, Doubt
from agentlab.data.sources.header import unique_names
from agentlab.data.sources.layout import Surroundings
from agentlab.data.sources.loading import load_rows
from agentlab.data.sources.table import SAMPLE_ROWS, SHEET, RawColumn, RawTable, sample_of
from agentlab.data.sources.workspace import Workspace
from agentlab.errors import UserError
from agentlab.figures.text import fold

_NOT_SALES = (v.RESTATED, v.PLANNED, v.COST, v.EXPENSE, v.PURCHASE, v.PROFIT, v.OTHER_PERIOD)
_SUMMARY_SHRINKS_BY = 5
"""A sheet with so many times fewer rows than the sales is a summary of them, or a list."""
_TWIN_GAP = 0.01


@dataclass(eq=False)
class Sheet:
    name: str
    height: int
    headers: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    around: Surroundings = field(default_factory=Surroundings)
    fault: UserError | None = None
    """Why it cannot be read. That matters only if it may hold sales."""

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(map(fold, self.headers))

    @cached_property
    def columns(self) -> list[RawColumn]:
        return list(map(RawColumn, self.headers, zip(*self.rows, strict=True)))

    @cached_property
    def amount(self) -> RawColumn | None:
        """Enough to compare sheets by. The guesser chooses the revenue."""
        numbers = [column for column in self.columns if column.holds_numbers]
        for figure in (Figure.REVENUE, Figure.AMOUNT, Figure.QUANTITY):
            if found := [column for column in numbers if column.figure is figure]:
                return found[0]
        return None

    @cached_property
    def date(self) -> RawColumn | None:
        return next((column for column in self.columns if column.holds_dates), None)

    @property
    def named_otherwise(self) -> bool:
        return is_total(self.name) or mentions(self.name, *_NOT_SALES)

    @cached_property
    def sales(self) -> Counter[object]:
        """What stays of each row when a copy of the sheet is cleaned up."""
        if not (self.amount and self.date):
            return Counter(map(frozenset, self.rows))
        days = (possible_date(cell or "") for cell in self.date.cells)
        return Counter(zip(days, self.amount.estimates("."), strict=True))

    def under(self, headers: list[str]) -> list[list[str]]:
        """Its rows, with the columns in another sheet's order."""
        own = [fold(header) for header in self.headers]
        order = [own.index(fold(header)) for header in headers]
        return [[row[position] for position in order] for row in self.rows]


Group = list[Sheet]
"""Sheets with the same columns."""


def grouped_by_columns(sheets: list[Sheet]) -> list[Group]:
    groups: dict[frozenset[str], Group] = {}
    for sheet in sheets:
        if sheet.fault:
            raise sheet.fault
        groups.setdefault(sheet.keys, []).append(sheet)
    return list(groups.values())


def choose_sheets(sheets: list[Sheet], workbook: str) -> tuple[list[Group], list[Group]]:
    """The sales, and the sheets that may describe them, such as a list of products."""
    readable = [sheet for sheet in sheets if not sheet.fault] or sheets
    groups = [_without_restatements(group) for group in grouped_by_columns(readable)]
    main = max(groups, key=lambda group: (group[0].amount is not None, _height(group)))
    for sheet in sheets:
        may_be_sales = sheet.keys == main[0].keys or 2 * sheet.height > _height(main)
        if sheet.fault and may_be_sales and not sheet.named_otherwise:
            raise sheet.fault

    others = [group for group in groups if group is not main]
    rivals = [group for group in others if _is_rival(group, main)]
    if main[0].named_otherwise and len(rivals) == 1:
        main, rivals = rivals[0], []
    if rivals:
        choices = [main, *rivals]
        raise Doubt(
            f"{workbook} has sheets of sales with different columns.",
            [*map(_answer, choices), _answer([sheet for group in choices for sheet in group])],
        )
    if any(_shared(a, b) > 0.8 for a, b in combinations(main, 2)):
        raise Doubt(
            f"{workbook} has sheets that repeat most of each other's rows.",
            [*(_answer([sheet]) for sheet in main), _answer(main)],
        )
    return [main], [group for group in others if _may_describe(group, main)]


def _without_restatements(group: Group) -> Group:
    """A budget, a summary or a copy beside sheets of the same columns is not added to them."""
    if len(group) == 1:
        return group
    plain = [sheet for sheet in group if not sheet.named_otherwise] or group
    kept: Group = []
    for sheet in sorted(plain, key=lambda sheet: -len(sheet.rows)):
        if not any(_is_within(sheet, other) for other in kept):
            kept.append(sheet)
    return [sheet for sheet in group if sheet in kept]


def _is_within(sheet: Sheet, other: Sheet) -> bool:
    """Two months of rents may be the same rows, unless the sheets' names are not months."""
    if possible_date(sheet.name) and not sheet.date:
        return False
    return set(map(tuple, sheet.under(other.headers))) <= set(map(tuple, other.rows))


def _shared(sheet: Sheet, other: Sheet) -> float:
    if possible_date(sheet.name) and not sheet.date:
        return 0
    return (sheet.sales & other.sales).total() / min(len(sheet.rows), len(other.rows))


def _is_rival(group: Group, main: Group) -> bool:
    sheet, first = group[0], main[0]
    alike = 4 * len(sheet.keys & first.keys) >= 3 * len(sheet.keys | first.keys)
    if not sheet.amount or not first.amount or sheet.named_otherwise:
        return False
    if not alike and _SUMMARY_SHRINKS_BY * _height(group) < _height(main):
        return False
    if not alike and (_shares_an_order(sheet, first) or (first.date and not sheet.date)):
        return False
    if sheet.amount.figure is Figure.QUANTITY is not first.amount.figure:
        return False
    return abs(_sum(group) - _sum(main)) > _TWIN_GAP * abs(_sum(main))


def _shares_an_order(sheet: Sheet, other: Sheet) -> bool:
    return any(is_document(header) and fold(header) in other.keys for header in sheet.headers)


def _may_describe(group: Group, main: Group) -> bool:
    sheet = group[0]
    is_twin = 2 * len(sheet.keys & main[0].keys) > len(main[0].keys)
    return not is_twin and not mentions(sheet.name, v.RESTATED, v.PLANNED, v.REFUND)


def _height(group: Group) -> int:
    return sum(len(sheet.rows) for sheet in group)


def _sum(group: Group) -> float:
    return sum(sum(filter(None, s.amount.estimates("."))) for s in group if s.amount)


def _answer(sheets: Group) -> Answer:
    return Answer(f"{_height(sheets):,} rows", sheet=",".join(sheet.name for sheet in sheets))


def as_table(group: Group, workbook: str, workspace: Workspace, *, optional: bool) -> RawTable:
    headers = group[0].headers
    rows = [row for sheet in group for row in sheet.under(headers)]
    if len(group) > 1 and not all(sheet.name in v.DEFAULT_SHEET for sheet in group):
        names = (sheet.name for sheet in group for _ in sheet.rows)
        rows = [[*row, name] for row, name in zip(rows, names, strict=True)]
        headers = unique_names([*headers, SHEET])
    view = workspace.new_name("sheets")
    count = load_rows(workspace, view, headers, rows)
    return RawTable(
        name=group[0].name if optional else workbook,
        headers=headers,
        sample=sample_of(workspace, view, count),
        complete=count <= SAMPLE_ROWS,
        workspace=workspace,
        relation=view,
        optional=optional,
        title=" ".join(text for s in group for text in (s.name, *s.around.title, *s.around.units)),
        footer=group[0].around.footer if len(group) == 1 else [],
        notes=list(dict.fromkeys(note for sheet in group for note in sheet.around.notes())),
    )
