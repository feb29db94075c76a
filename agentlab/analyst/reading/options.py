"""The flags that settle how a file is read."""

from dataclasses import dataclass

from agentlab.errors import UserError

DECIMAL_MARKS = {"point": ".", "comma": ","}
DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class ReadOptions:
    measure: str | None = None
    """A column, or a product such as `Quantity*Price`."""
    date_column: str | None = None
    date_order: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    table: str | None = None
    decimal: str | None = None
    """`point` or `comma`, for a column where "1.234" could be either."""
    currency: str | None = None
    """Keeps the rows in this currency, in a file that mixes several."""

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
