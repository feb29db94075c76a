"""From any sales export to its exact totals: right with no flag, or a refusal that says why.

`read_sales` takes four steps, one package each. A step imports only from those before it.

1. `sources` opens a file or a database as a `Table` that answers SQL, with a sample of its rows.
2. `planning` decides on that sample what each column is for, and gives a `Plan`.
3. `grouping` adds up every row in one query, and runs it again if a row belies the plan.
4. `assembly` settles dates, labels and currency on those groups, and builds `Sales`.

Every step reads cells and headers through `parsing`, obeys the flags in `options`, and records
its choices in `notes`. `script` writes the `analyse.py` that runs the query again.
"""

from agentlab.analyst.reading.assembly.assemble import assemble
from agentlab.analyst.reading.grouping.aggregate import group_rows
from agentlab.analyst.reading.options import ReadOptions
from agentlab.analyst.reading.planning.plan import make_plan
from agentlab.analyst.reading.sources import open_table, source_fingerprint, without_password
from agentlab.analyst.sales import Sales

__all__ = ["ReadOptions", "open_table", "read_sales", "source_fingerprint", "without_password"]

_NO_FLAGS = ReadOptions()


def read_sales(source: str, options: ReadOptions = _NO_FLAGS) -> Sales:
    """`source` is a path or a database URL. A `UserError` names the flag that settles a doubt."""
    with open_table(source, options) as table:
        plan = make_plan(table, options)
        return assemble(plan, group_rows(plan))
