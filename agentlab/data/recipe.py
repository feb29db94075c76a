"""How an export is read, as plain data: each choice, with its reason, in one TOML file."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from agentlab.errors import UserError

RECIPE_FILE = "recipe.toml"
MAX_RECIPE_BYTES = 200_000

LABEL_ROLES = ("order", "customer", "product")
NUMBER_ROLES = ("revenue", "units", "cost", "profit", "discount", "discount_rate", "refund")
ROLES = ("date", *LABEL_ROLES, *NUMBER_ROLES)

NOT_A_TRANSACTION = ("total", "other_currency", "other_account", "overlap")
"""Reasons to leave out a row that hold under `--all-rows` too: they are not about its status."""

_PREAMBLE = """\
# How agentlab reads this export. Edit it and pass it back with --recipe, or keep it in a folder
# named recipes/, where it is found by its headers. Columns are named in double quotes.

"""


def _as_tuple(value: object) -> object:
    return (value,) if isinstance(value, str) else value


Texts = Annotated[tuple[str, ...], BeforeValidator(_as_tuple)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, defer_build=True)


class Choice(_Part):
    value: str
    """An expression over the columns, such as `"Quantity" * "Unit price"`."""
    otherwise: Texts = ()
    """Tried in order, when the file lacks a column that `value` names."""
    name: str | None = None
    """What reports call a `value` that is too long to read."""
    why: str = ""


class Deduction(Choice):
    """An amount taken off the revenue of each row. A blank is zero."""

    kind: Literal["discount", "refund", "tax", "shipping", "other"]
    out_of: str | None = None
    """Takes off this fraction, `value / out_of`, of what earlier deductions left. A refund of a
    total that holds tax then takes back no tax that the revenue never held."""


class LeaveOut(_Part):
    """Rows that are not sales. The first rule that fits a row gives its reason."""

    reason: str
    """Any words. Those under [reason] in `execution/phrases.toml` are translated."""
    when: str
    """A condition, such as `lower("Status") IN ('void', 'cancelled')`."""
    otherwise: Texts = ()
    why: str = ""


class PerOrder(_Part):
    """Columns that describe the order, whether on its first line only or repeated on each.

    A label or a date holds for all the lines. An amount counts once, shared among them.
    """

    columns: Texts
    weight: str | None = None
    """What each line's share is in proportion to. Without it, shares are equal."""
    why: str = ""


class Join(_Part):
    table: str
    """The name of another of the files, without its extension."""
    on: dict[str, str]
    """For each key, the column of the rows so far and the column of that table."""
    keep_unmatched: bool = False
    """Also keeps that table's rows to which nothing refers, such as orders without lines."""
    why: str = ""


class Recipe(_Part):
    format: Literal[1] = 1
    name: str = "given"
    """A system's name, `guessed` or `given`."""
    why: str = ""
    headers: Texts = ()
    """A file that has all of these is read by this recipe."""
    aliases: dict[str, Texts] = {}
    """A column's names in other languages or versions of the export."""

    table: str | None = None
    """A database's table, or, among several files, the one that holds the sales."""
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal["point", "comma"] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    time_zone: str | None = None
    """Where days begin and end, for a database's instants."""
    currency: str | None = None
    """An ISO code. With `currency_column`, rows in any other are left out."""
    currency_column: Texts = ()
    """The first of these that the file has."""
    tax: Literal["excluded", "included", "unknown"] = "unknown"
    """Whether the revenue, after its deductions, still holds tax."""

    breakdowns: Texts = ()
    """The columns worth a breakdown, best first."""
    share: Texts = ()
    """The columns whose real labels a model may see."""

    all_rows: bool = False
    where: Texts = ()
    """As `--where` takes them."""
    start: str | None = Field(default=None, alias="from")
    end: str | None = Field(default=None, alias="to")

    revenue: Choice | None = None
    """Before `deduct`. Its plain sum is where the bridge starts."""
    date: Choice | None = None
    """A column, or `make_date("Year", "Month", 1)`."""
    units: Choice | None = None
    order: Choice | None = None
    customer: Choice | None = None
    product: Choice | None = None
    cost: Choice | None = None
    """Of the whole row, not of one unit."""
    profit: Choice | None = None
    discount: Choice | None = None
    """An amount that the revenue is already net of."""
    discount_rate: Choice | None = None
    """As a fraction: 0.2 for 20 %."""
    refund: Choice | None = None
    """An amount that the revenue is already net of."""

    per_order: PerOrder | None = None
    join: tuple[Join, ...] = ()
    deduct: tuple[Deduction, ...] = Field(default=(), max_length=8)
    leave_out: tuple[LeaveOut, ...] = ()

    def edited(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def to_toml(self) -> str:
        import tomlkit

        def item(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: item(inner) for key, inner in value.items()}
            if isinstance(value, tuple):
                return [item(inner) for inner in value]
            if not isinstance(value, str) or '"' not in value or not value.isprintable():
                return value
            # Literal strings spare an expression's quotes their backslashes.
            if "'" not in value:
                return tomlkit.string(value, literal=True)
            if "'''" in value or "'" in (value[0], value[-1]):
                return value
            return tomlkit.string(value, literal=True, multiline=True)

        stated = self.model_dump(by_alias=True, exclude_defaults=True)
        return _PREAMBLE + tomlkit.dumps(item({"format": 1, "name": self.name} | stated))


def quoted(header: str) -> str:
    """A column, as an expression names it."""
    return '"' + header.replace('"', '""') + '"'


def literal(text: str) -> str:
    """A text, as an expression writes it."""
    return "'" + text.replace("'", "''") + "'"


def parse_recipe(text: str, origin: str) -> Recipe:
    try:
        return Recipe.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(
            f"{origin} is not valid TOML: {error}.",
            hint="""Write an expression between single quotes: value = '"Net" - "Tax"'.""",
        ) from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"])
        problem = "is no key of a recipe" if first["type"] == "extra_forbidden" else first["msg"]
        raise UserError(
            f"{origin}: `{key}`: {problem}.", hint="docs/recipes.md lists the keys of a recipe."
        ) from None


def read_recipe(path: Path) -> Recipe:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_RECIPE_BYTES + 1)
        if len(content) > MAX_RECIPE_BYTES:
            raise UserError(
                f"{path} is too large for a recipe.", hint="Pass a recipe.toml of under 200 kB."
            )
        return parse_recipe(content.decode("utf-8-sig"), str(path))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.", hint="Check the recipe's path.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text.", hint="Save the recipe as UTF-8.") from None
