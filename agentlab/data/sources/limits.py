"""Past these, a file is refused before it can exhaust the machine."""

from agentlab.errors import UserError

MAX_COLUMNS = 2_000
MAX_CELL_CHARACTERS = 1_000_000
MAX_UNPACKED_BYTES = 20 * 2**30
MAX_PACKING_RATIO = 300
"""Exports shrink 3 to 30 times. Checked past `SMALL_UNPACKED_BYTES` only."""
SMALL_UNPACKED_BYTES = 64 * 2**20
MAX_WORKBOOK_BYTES = 2**30
"""Unpacked. A workbook is read in memory."""


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(
            f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.",
            hint="Export fewer columns.",
        )


def check_unpacked(name: str, packed: int, unpacked: int, limit: int = MAX_UNPACKED_BYTES) -> None:
    if unpacked > min(limit, max(SMALL_UNPACKED_BYTES, packed * MAX_PACKING_RATIO)):
        raise UserError(
            f"{name} unpacks past the limit of {limit >> 30} GB"
            f" or {MAX_PACKING_RATIO} times its size.",
            hint="Pass the data as a plain CSV or Parquet file, which has no size limit.",
        )
