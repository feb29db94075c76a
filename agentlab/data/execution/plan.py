"""From a recipe to one SELECT: every cell typed, each role computed, and why a row is left out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Protocol, cast

from sqlglot import exp

from agentlab.data.dataset import LEFT_OUT, Column, Grain, Kind
from agentlab.data.execution.expressions import (
    column_names,
    column_uses,
    executable,
    in_words,
    parse_condition,
    parse_expression,
)
from agentlab.data.execution.per_order import spread_over_lines
from agentlab.data.execution.selects import cell, select_from, with_cells
from agentlab.data.recipe import LABEL_ROLES, NOT_A_TRANSACTION, ROLES, Recipe

UNREADABLE = "_unreadable_"
FILE = "source file"
"""The column added to stacked files, to say which one each row came from."""
DECIMAL_PLACES = 6
_NO_AMOUNT = ("", "-", "--", "–", "—")
"""What an export writes where there is no amount, as opposed to one that cannot be read."""
_ASSEMBLED_DATE = "_assembled_date_"


class Source(Protocol):
    """A table's cells as SQL, whether they are a file's text or a database's values."""

    @property
    def headers(self) -> Sequence[str]: ...

    def kind(self, header: str) -> Kind: ...

    def typed(self, header: str, kind: Kind, *, essential: bool) -> exp.Expr:
        """A doubt about an `essential` column becomes a question."""

    def written(self, header: str) -> exp.Expr:
        """The cell as text, untouched."""

    def date_of(self, year: str, month: str, day: str | None) -> exp.Expr: ...

    def grain(self, header: str) -> Grain: ...

    def decimal(self, number: exp.Expr) -> exp.Expr: ...

    def relation(self) -> exp.Expr: ...


@dataclass(frozen=True)
class Layout:
    """What the columns of the planned rows are."""

    columns: tuple[Column, ...]
    roles: Mapping[str, Column]
    plain: Column | None
    """The revenue before its deductions."""
    deductions: tuple[Column, ...]
    """One for each of the recipe's."""
    reasons: tuple[str, ...]
    """Those for which a row may be left out."""
    grain: Grain | None
    used: tuple[str, ...]
    """The headers that the recipe names."""


def plan_rows(recipe: Recipe, source: Source) -> tuple[exp.Select, Layout]:
    return _Planner(recipe, source).plan()


def _kind_of_role(role: str) -> Kind:
    if role in LABEL_ROLES:
        return "text"
    return "date" if role == "date" else "number"


def _or_zero(number: exp.Expr) -> exp.Expr:
    return exp.Coalesce(this=number, expressions=[exp.convert(0)])


class _Planner:
    def __init__(self, recipe: Recipe, source: Source) -> None:
        self.recipe = recipe
        self.source = source
        self.trees = {
            role: parse_expression(choice.value)
            for role in ROLES
            if (choice := getattr(recipe, role))
        }
        self.date_parts = self._date_parts()
        self.demands = self._demands()
        self.kinds: dict[str, Kind] = {
            header: self.demands.get(header) or source.kind(header) for header in source.headers
        }
        if FILE in self.kinds:
            self.kinds[FILE] = "text"
        self.columns = {header: Column(header, kind, header) for header, kind in self.kinds.items()}
        self.pending: dict[str, exp.Expr] = {}
        """Computed columns that no SELECT holds yet."""

    def plan(self) -> tuple[exp.Select, Layout]:
        rows, names = self._typed_rows()
        if self.recipe.per_order:
            rows = self._spread_over_lines(rows, names)

        roles = {role: self._role(role) for role in self.trees}
        plain = roles.get("revenue")
        deductions = self._deductions()
        rules = self._rules()
        self.pending[LEFT_OUT] = exp.cast(exp.null(), "text")
        if rules:
            tests = [exp.If(this=test, true=exp.convert(reason)) for reason, test in rules]
            self.pending[LEFT_OUT] = exp.Case(ifs=tests)
        rows = self._with_pending(rows)
        roles |= self._net_amounts(roles, deductions)
        rows = self._with_pending(rows)
        roles |= self._derived(roles)
        rows = self._with_pending(rows)

        layout = Layout(
            columns=tuple(self.columns.values()),
            roles=roles,
            plain=plain,
            deductions=deductions,
            reasons=tuple(dict.fromkeys(reason for reason, _ in rules)),
            grain=self._grain(),
            used=(*self.demands, *filter(None, self.date_parts or ())),
        )
        return rows, layout

    def _date_parts(self) -> tuple[str, str, str | None] | None:
        """The columns of a date that is given in parts, whose months may be names."""
        tree = self.trees.get("date")
        if not isinstance(tree, exp.DateFromParts):
            return None
        year, month, day = (tree.args.get(part) for part in ("year", "month", "day"))
        if not isinstance(year, exp.Column) or not isinstance(month, exp.Column):
            return None
        return year.name, month.name, day.name if isinstance(day, exp.Column) else None

    def _expressions(self) -> Iterator[tuple[exp.Expr, Kind | None]]:
        for role, tree in self.trees.items():
            if role != "date" or not self.date_parts:
                yield tree, _kind_of_role(role)
        for deduction in self.recipe.deduct:
            for text in filter(None, (deduction.value, deduction.out_of)):
                yield parse_expression(text), "number"
        for rule in self.recipe.leave_out:
            yield parse_condition(rule.when), None
        if self.recipe.per_order and self.recipe.per_order.weight:
            yield parse_expression(self.recipe.per_order.weight), "number"

    def _demands(self) -> dict[str, Kind | None]:
        """The kind that the recipe needs of each column. A number can still be read as text."""
        demands: dict[str, Kind | None] = {}
        for tree, wanted in self._expressions():
            for column, kind in column_uses(tree, wanted):
                if demands.get(column.name) in (None, "text"):
                    demands[column.name] = kind or demands.get(column.name)
        return demands | dict.fromkeys(self.recipe.currency_column, "text")

    def _typed_cells(self) -> dict[str, exp.Expr]:
        essential = {
            name
            for tree in (
                *(self.trees[role] for role in ("revenue", "date") if role in self.trees),
                *(parse_expression(deduction.value) for deduction in self.recipe.deduct),
            )
            for name in column_names(tree)
        }
        cells = {
            header: self.source.typed(header, kind, essential=header in essential)
            for header, kind in self.kinds.items()
        }
        if self.date_parts:
            cells[_ASSEMBLED_DATE] = self.source.date_of(*self.date_parts)
        return cells

    def _typed_rows(self) -> tuple[exp.Select, list[str]]:
        """With a flag on each row whose amount holds something that is no number."""
        cells = self._typed_cells()
        kept: dict[str, exp.Expr] = {name: cell(name) for name in cells}
        flag = exp.case()
        for index, name in enumerate(column_names(self.trees.get("revenue", exp.null()))):
            if self.kinds[name] == "number":
                cells[f"_written_{index}_"] = self.source.written(name)
                text = exp.Trim(this=cell(f"_written_{index}_"))
                is_unreadable = cell(name).is_(exp.null()).and_(text.isin(*_NO_AMOUNT).not_())
                flag = flag.when(is_unreadable, "1")
        kept[UNREADABLE] = flag.else_("0") if flag.args["ifs"] else exp.convert(0)
        return select_from(kept, select_from(cells, self.source.relation())), list(kept)

    def _computed(self, name: str, label: str, kind: Kind, value: exp.Expr) -> Column:
        if kind == "number":
            value = self.source.decimal(value)
        else:
            value = exp.cast(value, "timestamp" if kind == "date" else "text")
        self.pending[f"_{name}_"] = value
        return Column(label, kind, f"_{name}_")

    def _role(self, role: str) -> Column:
        choice, tree, kind = getattr(self.recipe, role), self.trees[role], _kind_of_role(role)
        if role == "date" and self.date_parts:
            return Column(", ".join(filter(None, self.date_parts)), "date", _ASSEMBLED_DATE)
        if isinstance(tree, exp.Column) and self.kinds[tree.name] == kind:
            return self.columns[tree.name]
        label = choice.name or in_words(choice.value)
        return self._computed(f"stated_{role}", label, kind, executable(tree, kind, self.kinds))

    def _number(self, text: str) -> exp.Expr:
        return executable(parse_expression(text), "number", self.kinds)

    def _deductions(self) -> tuple[Column, ...]:
        if self.recipe.revenue is None:
            return ()
        columns = []
        plain = remainder = self._number(self.recipe.revenue.value)
        for index, deduction in enumerate(self.recipe.deduct):
            value = self._number(deduction.value)
            if deduction.out_of:
                fraction = self._number(f"({deduction.value}) / ({deduction.out_of})")
                value = exp.cast(remainder, "double") * fraction
            elif deduction.kind != "refund":
                # Only a refund is taken from a row that has no amount.
                value = exp.case().when(plain.is_(exp.null()).not_(), value)
            label = deduction.name or in_words(deduction.value)
            columns.append(self._computed(f"deduction_{index}", label, "number", value))
            remainder = remainder - _or_zero(value.copy())
        return tuple(columns)

    def _rules(self) -> list[tuple[str, exp.Expr]]:
        """A row that is no transaction has no status, so those rules come first."""
        rules = sorted(self.recipe.leave_out, key=lambda rule: rule.reason not in NOT_A_TRANSACTION)
        return [
            (rule.reason, executable(parse_condition(rule.when), None, self.kinds))
            for rule in rules
        ]

    def _net_amounts(
        self, roles: Mapping[str, Column], deductions: Sequence[Column]
    ) -> dict[str, Column]:
        if not deductions:
            return {}
        amounts = {}
        for role in ("discount", "refund"):
            parts = [roles[role]] if role in roles else []
            for deduction, column in zip(self.recipe.deduct, deductions, strict=True):
                if deduction.kind == role:
                    parts.append(column)
            if parts:
                total = reduce(add, (_or_zero(part.sql) for part in parts))
                amounts[role] = self._computed(role, role, "number", total)
        plain = roles["revenue"]
        taken = reduce(add, (_or_zero(column.sql) for column in deductions))
        alone = exp.Nullif(this=-taken, expression=exp.convert(0))
        net = exp.Coalesce(this=plain.sql - taken, expressions=[alone])
        amounts["revenue"] = self._computed("revenue", plain.name, "number", net)
        return amounts

    def _derived(self, roles: Mapping[str, Column]) -> dict[str, Column]:
        derived = {}
        for known, other in (("cost", "profit"), ("profit", "cost")):
            if "revenue" in roles and known in roles and other not in roles:
                rest = roles["revenue"].sql - roles[known].sql
                derived[other] = self._computed(other, other, "number", rest)
        if any(rule.reason == "lost" for rule in self.recipe.leave_out):
            reason = cell(LEFT_OUT)
            won = exp.case().when(reason.is_(exp.null()), "1").when(reason.eq("lost"), "0")
            self.pending["_won_"] = won
            derived["won"] = Column("won", "number", "_won_")
        return derived

    def _with_pending(self, rows: exp.Select) -> exp.Select:
        pending, self.pending = self.pending, {}
        return with_cells(pending, rows) if pending else rows

    def _spread_over_lines(self, rows: exp.Select, names: Sequence[str]) -> exp.Select:
        assert self.recipe.per_order is not None
        per_order = self.recipe.per_order
        order = exp.cast(executable(self.trees["order"], "text", self.kinds), "text")
        key: exp.Expr = exp.Nullif(this=order, expression=exp.convert(""))
        if FILE in names:
            # Two exports may both hold the order, and each copy must be whole.
            prefix = exp.DPipe(this=cell(FILE), expression=exp.convert(" "))
            key = exp.DPipe(this=prefix, expression=key)
        weight = _or_zero(self._number(per_order.weight or "1"))
        shared = {name: self.kinds[name] for name in per_order.columns}
        return spread_over_lines(rows, names, shared, key, weight, self.source.decimal)

    def _grain(self) -> Grain | None:
        tree = self.trees.get("date")
        if tree is None:
            return None
        if isinstance(tree, exp.DateFromParts):
            for grain in ("day", "month"):
                if isinstance(part := tree.args.get(grain), exp.Expr) and column_names(part):
                    return grain
            return "year"
        if unit := tree.text("unit"):
            return cast("Grain", unit.lower())
        dates = [name for name in column_names(tree) if self.kinds[name] == "date"]
        return self.source.grain(dates[0]) if dates else "day"
