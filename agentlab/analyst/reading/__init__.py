"""From any sales export to its exact totals: right with no flag, or a refusal that says why.

`sources` opens a file or a database as a table that answers SQL. `plan` decides, on a sample, what
each column is for. `aggregate` makes one pass over every row, and `assemble` builds the result.
"""

from agentlab.analyst.reading.aggregate import group_rows
from agentlab.analyst.reading.assemble import assemble
from agentlab.analyst.reading.options import ReadOptions
from agentlab.analyst.reading.plan import make_plan
from agentlab.analyst.reading.sources import open_table, source_fingerprint, without_password
from agentlab.analyst.sales import Sales

__all__ = ["ReadOptions", "open_table", "read_sales", "source_fingerprint", "without_password"]

_NO_FLAGS = ReadOptions()


def read_sales(source: str, options: ReadOptions = _NO_FLAGS) -> Sales:
    """`source` is a path or a database URL. A `UserError` names the flag that settles a doubt."""
    with open_table(source, options) as table:
        plan = make_plan(table, options)
        return assemble(plan, group_rows(plan))
