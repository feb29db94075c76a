"""The flags that settle how a file is read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    measure: str | None = None
    date_column: str | None = None
    date_order: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    table: str | None = None
    decimal: str | None = None
    """`point` or `comma`, for a column where "1.234" could be either."""
    currency: str | None = None
    """Keeps the rows in this currency, in a file that mixes several."""
