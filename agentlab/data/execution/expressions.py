"""A recipe's expressions: a small part of SQL that can only compute on the cells of one row.

A recipe may come from a stranger. Its text never reaches an engine: it is parsed, each node is
checked against a list, and new SQL is written from the tree.
"""

from collections.abc import Callable, Iterator

from sqlglot import exp, parse
from sqlglot.errors import SqlglotError

from agentlab.data.dataset import Kind
from agentlab.errors import UserError

MAX_NODES = 2_000
MAX_DEPTH = 100

_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Neg, exp.Abs, exp.Sign, exp.Round)
_TEXT_FUNCTIONS = (exp.Lower, exp.Upper, exp.Trim, exp.Left, exp.Right, exp.Substring)
_CONCATENATIONS = (exp.Concat, exp.DPipe)
_PATTERNS = (exp.Like, exp.ILike)
_SELECTIONS = (exp.Paren, exp.Coalesce, exp.Nullif, exp.Least, exp.Greatest)
_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.In, exp.Between)
_TRUNCATIONS = (exp.DateTrunc, exp.TimestampTrunc)
_UNITS = ("DAY", "MONTH", "QUARTER", "YEAR")
_LOGIC = (exp.And, exp.Or, exp.Not)
_CONDITIONS = (*_COMPARISONS, *_PATTERNS, *_LOGIC, exp.Is, exp.Boolean)
_ALLOWED = frozenset(
    {
        *_ARITHMETIC,
        *_TEXT_FUNCTIONS,
        *_CONCATENATIONS,
        *_SELECTIONS,
        *_CONDITIONS,
        exp.Case,
        exp.If,
        exp.DateFromParts,
        *_TRUNCATIONS,
        exp.Interval,
        exp.Var,
        exp.Column,
        exp.Identifier,
        exp.Literal,
        exp.Null,
    }
)
_HINT = (
    "Use \"Column\", numbers, 'text', + - * /, comparisons, AND, OR, NOT, IN, LIKE, IS NULL, CASE,"
    " if, coalesce, nullif, least, greatest, abs, sign, round, lower, upper, trim, left, right,"
    " substring, concat, make_date, date_trunc and INTERVAL."
)


def parse_expression(text: str) -> exp.Expr:
    def refusal(problem: str) -> UserError:
        return UserError(f"The recipe's expression {text[:200]!r} {problem}.", hint=_HINT)

    try:
        trees = parse(text, dialect="duckdb")
    except (SqlglotError, RecursionError):
        raise refusal("cannot be read") from None
    if len(trees) != 1 or trees[0] is None:
        raise refusal("is not one expression")
    for count, node in enumerate(trees[0].walk()):
        if count > MAX_NODES or node.depth > MAX_DEPTH:
            raise refusal("is too long")
        if not _is_allowed(node):
            raise refusal(f"holds {node.sql('duckdb')[:60]!r}, which a recipe may not use")
        node.comments = None
    return trees[0]


def _is_allowed(node: exp.Expr) -> bool:
    if isinstance(node, exp.Column):
        return not node.table
    if isinstance(node, exp.In):
        return bool(node.expressions)  # `IN name` would read a table.
    if isinstance(node, exp.Interval):
        return isinstance(node.this, exp.Literal) and node.this.name.isdecimal()
    if isinstance(node, exp.Var):
        return node.name.upper() in _UNITS
    if isinstance(node, _TRUNCATIONS):
        return node.text("unit").upper() in _UNITS
    return type(node) in _ALLOWED


def parse_condition(text: str) -> exp.Expr:
    tree = parse_expression(text)
    if not isinstance(tree.unnest(), _CONDITIONS):
        raise UserError(
            f"The recipe's rule {text[:200]!r} is not a condition.",
            hint="""Compare a column, as in lower("Status") = 'draft'.""",
        )
    return tree


def column_names(tree: exp.Expr) -> list[str]:
    return list(dict.fromkeys(column.name for column in tree.find_all(exp.Column, bfs=False)))


def with_columns(tree: exp.Expr, replacement: Callable[[str], exp.Expr]) -> exp.Expr:
    return tree.transform(
        lambda node: replacement(node.name) if isinstance(node, exp.Column) else node
    )


def in_words(text: str) -> str:
    """An expression without its quotes, to show to a reader."""
    tree = with_columns(parse_expression(text), lambda name: exp.Var(this=name))
    return tree.sql("duckdb", normalize_functions="lower").replace(" * ", " × ")


def column_uses(node: exp.Expr, wanted: Kind | None) -> Iterator[tuple[exp.Column, Kind | None]]:
    """Each mention of a column, with the kind of value that its place calls for, if any."""
    if isinstance(node, exp.Column):
        yield node, wanted
        return
    for child in node.iter_expressions():
        yield from column_uses(child, _kind_of_operand(node, child, wanted))


def _kind_of_operand(node: exp.Expr, operand: exp.Expr, wanted: Kind | None) -> Kind | None:
    if isinstance(node, _TRUNCATIONS) or isinstance(node.args.get("expression"), exp.Interval):
        return "date"
    if isinstance(node, (*_ARITHMETIC, exp.DateFromParts)):
        return "number"
    if isinstance(node, _TEXT_FUNCTIONS):
        return "text" if operand is node.this or isinstance(node, exp.Trim) else "number"
    if isinstance(node, _CONCATENATIONS + _PATTERNS):
        return "text"
    if isinstance(node, exp.Case | exp.If):
        return None if operand is node.this else wanted
    if isinstance(node, _COMPARISONS):
        return _kind_among_operands(node)
    if isinstance(node, _SELECTIONS):
        return wanted or _kind_among_operands(node)
    return None


def _kind_among_operands(node: exp.Expr) -> Kind | None:
    for operand in node.iter_expressions():
        operand = operand.unnest()
        if operand.is_number or isinstance(operand, _ARITHMETIC):
            return "number"
        if isinstance(operand, _TEXT_FUNCTIONS + _CONCATENATIONS):
            return "text"
        # Beside < or >, a text is more likely a date.
        if operand.is_string and isinstance(node, exp.EQ | exp.NEQ | exp.In | exp.Coalesce):
            return "text"
    return None


def executable(tree: exp.Expr, wanted: Kind | None, kinds: dict[str, Kind]) -> exp.Expr:
    """The expression as an engine should run it, given the kind of each column."""
    root = exp.Paren(this=tree.copy())
    for column, kind in list(column_uses(root.this, wanted)):
        cell: exp.Expr = exp.column(column.name, quoted=True)
        if kinds[column.name] == "text":
            cell = exp.Trim(this=cell)
        elif kind == "text":
            cell = exp.cast(cell, "text")
        column.replace(cell)
    for node in reversed(list(root.walk())):
        if isinstance(node, exp.Mul | exp.Div):
            # A product of 64-bit decimals overflows at a million, and wider ones are slow.
            # A double holds 15 digits, and the caller rounds it back to a decimal.
            node.set("this", exp.cast(node.this, "double"))
        if isinstance(node, exp.Div):
            node.set("expression", exp.Nullif(this=node.expression, expression=exp.convert(0)))
        if isinstance(node, exp.DateFromParts):
            for part in ("year", "month", "day"):
                node.set(part, exp.cast(node.args.get(part) or exp.convert(1), "int"))
    return root
