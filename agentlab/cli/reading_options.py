"""The flags that settle how an export is read, shared by `analyse` and `verify`."""

from typing import Annotated

from typer import Option

_PANEL = "How the file is read"

Measure = Annotated[
    str | None,
    Option(metavar="COLUMN", help="The column to add up.", rich_help_panel=_PANEL),
]
DateColumn = Annotated[
    str | None,
    Option(metavar="COLUMN", help="The column that dates each row.", rich_help_panel=_PANEL),
]
DateOrder = Annotated[
    str | None,
    Option(metavar="dmy|mdy", help="Day or month first, in 01/02/2025.", rich_help_panel=_PANEL),
]
Sheet = Annotated[
    str | None,
    Option(metavar="NAME", help="The sheet to read in a workbook.", rich_help_panel=_PANEL),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="Encoding of a text file, such as cp1252.", rich_help_panel=_PANEL),
]
Table = Annotated[
    str | None,
    Option(metavar="NAME", help="The table to read at a database URL.", rich_help_panel=_PANEL),
]
DecimalMark = Annotated[
    str | None,
    Option(metavar="point|comma", help="The decimal mark, in 1.234.", rich_help_panel=_PANEL),
]
Currency = Annotated[
    str | None,
    Option(metavar="CODE", help="Keep one currency of a mixed file.", rich_help_panel=_PANEL),
]
