"""The flags that settle how data is read, shared by `analyse`, `query`, `ask` and `verify`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Argument, Option

from agentlab.data.options import ReadOptions
from agentlab.data.questions import Question

_PANEL = "How the data is read"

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
Recipe = Annotated[
    str | None,
    Option(metavar="FILE", help="Read by this recipe.", rich_help_panel=_PANEL),
]
Where = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN=A,B",
        help="Keep these rows. Also `!=`, `>`, `>=`, `<`, `<=`. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
DateFrom = Annotated[
    str | None,
    Option("--from", metavar="DATE", help="First year, month or day.", rich_help_panel=_PANEL),
]
DateTo = Annotated[
    str | None,
    Option("--to", metavar="DATE", help="Last year, month or day.", rich_help_panel=_PANEL),
]
AllRows = Annotated[
    bool,
    Option("--all-rows", help="Count every row, whatever its status.", rich_help_panel=_PANEL),
]
Share = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN",
        help="Let a model see this column's real labels. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
Sources = Annotated[
    list[str],
    Argument(metavar="SOURCE...", help="Files, a folder, a zip, or a database URL."),
]

_FLAGS: dict[str, Any] = {
    "recipe": Recipe,
    "where": Where,
    "start": DateFrom,
    "end": DateTo,
    "all_rows": AllRows,
    "measure": Measure,
    "date_column": DateColumn,
    "date_order": DateOrder,
    "decimal": DecimalMark,
    "currency": Currency,
    "sheet": Sheet,
    "encoding": Encoding,
    "table": Table,
    "share": Share,
}


def with_reading_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command every flag above, which it receives as one `reading: ReadOptions`.

    In a terminal, a question about the data is asked, and the command runs again with the answer.
    """
    signature = inspect.signature(command)
    own = [parameter for name, parameter in signature.parameters.items() if name != "reading"]
    flags = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if annotation is AllRows else None,
            annotation=annotation,
        )
        for name, annotation in _FLAGS.items()
    ]

    @wraps(command)
    def with_flags(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in _FLAGS}
        for repeatable in ("where", "share"):
            given[repeatable] = tuple(given[repeatable] or ())
        reading = ReadOptions(**given)
        try:
            command(**arguments, reading=reading)
        except Question as question:
            from agentlab.cli.asking import ask, is_interactive

            if not is_interactive():
                raise
            command(**arguments, reading=ask(question, reading))

    with_flags.__signature__ = signature.replace(parameters=[*own, *flags])  # type: ignore[attr-defined]
    with_flags.__annotations__ = {p.name: p.annotation for p in [*own, *flags]}
    return with_flags
