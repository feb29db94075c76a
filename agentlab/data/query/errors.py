"""Why a query cannot be answered. The two kinds differ in who may read them."""

from collections.abc import Sequence

from agentlab.errors import UserError


class QueryError(UserError):
    """It quotes headers, dates and the query's own words, never a cell: a model may read it."""


class LabelError(UserError):
    """A value that its column does not hold. It quotes cells, so it must stay on this machine."""

    def __init__(self, cause: str, *, hint: str, column: str, nearest: Sequence[str] = ()) -> None:
        super().__init__(cause, hint=hint)
        self.column = column
        self.nearest = nearest
