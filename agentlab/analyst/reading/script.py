"""The text of `analyse.py`."""

from pathlib import Path

from agentlab.analyst.reading.options import ReadOptions
from agentlab.analyst.sales import Sales


def recompute_script(source: str, options: ReadOptions, sales: Sales) -> str:
    return (
        "from agentlab.analyst.reading import ReadOptions, read_sales\n\n"
        f"print(read_sales({str(Path(source).resolve())!r}, {options!r}).totals())\n"
    )
