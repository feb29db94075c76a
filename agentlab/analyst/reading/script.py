"""The text of `analyse.py`, which runs the reading's own query on the original data."""

from dataclasses import asdict
from pathlib import Path
from string import Template

from agentlab.analyst.reading.options import ReadOptions
from agentlab.analyst.reading.sources import is_database, without_password
from agentlab.analyst.sales import Sales

_TEMPLATE = Path(__file__).with_name("analyse.py.txt")


def recompute_script(source: str, options: ReadOptions, sales: Sales) -> str:
    """Text from the file enters it only inside string literals."""
    if sales.query is None:
        raise ValueError("These sales were not made by read_sales.")
    where = without_password(source) if is_database(source) else str(Path(source).resolve())
    flags = (f"{name}={value!r}" for name, value in asdict(options).items() if value is not None)
    lines = sales.query.sql.splitlines(keepends=True)
    return Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
        source=repr(where),
        options=", ".join(flags),
        measure=repr(sales.reading.measure),
        date_order=repr(sales.query.date_order),
        labels=repr(list(sales.query.labels)),
        rows="\n".join(f"    {line!r}" for line in lines),
    )
