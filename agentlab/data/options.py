"""The flags that settle how data is read. Each one overrides the recipe."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agentlab.errors import UserError

DECIMAL_MARKS = {"point": ".", "comma": ","}
DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class ReadOptions:
    measure: str | None = None
    """A column, or a formula such as `Quantity*Price`."""
    date_column: str | None = None
    date_order: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    table: str | None = None
    decimal: str | None = None
    """`point` or `comma`, for a column where "1.234" could be either."""
    currency: str | None = None
    """Keeps the rows in this currency, in a file that mixes several."""
    recipe: str | Path | None = None
    """The path of a recipe."""
    where: Sequence[str] = ()
    """Conditions such as `Region=North,South`. A row must meet them all."""
    start: str | None = None
    """`YYYY`, `YYYY-MM` or `YYYY-MM-DD`, included."""
    end: str | None = None
    all_rows: bool = False
    """Counts every row, whatever its status."""
    share: Sequence[str] = ()
    """Columns whose real labels a model may see."""
    by: Sequence[str] = ()
    """The breakdowns to show."""

    def validate(self) -> None:
        for flag, value, allowed in (
            ("--date-order", self.date_order, DATE_ORDERS),
            ("--decimal", self.decimal, DECIMAL_MARKS),
        ):
            if value is not None and value not in allowed:
                raise UserError(
                    f"{flag} cannot be {value!r}.", hint=f"Pass {' or '.join(allowed)}."
                )
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError as error:
            raise UserError(
                f"--encoding cannot be {self.encoding!r}.", hint="Pass utf-8, utf-16 or cp1252."
            ) from error
