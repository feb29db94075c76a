"""The flags that several commands share. None means: leave it to the settings."""

from pathlib import Path
from typing import Annotated

from typer import Option

AsJson = Annotated[bool, Option("--json", help="Print one JSON document on stdout.")]
Out = Annotated[
    Path | None,
    Option(metavar="DIR", help="Output folder, new or empty. Default: a new one under sorties/."),
]
Budget = Annotated[
    float | None, Option(metavar="USD", help="Cap on the spend of the whole command.")
]
Impl = Annotated[str | None, Option(metavar="main|adk", help="Orchestrator. Default: main.")]
Models = Annotated[
    list[str] | None,
    Option("--model", metavar="ROLE=NAME", help="Model of a role: NAME, or PROVIDER:NAME."),
]
Thinking = Annotated[
    list[str] | None,
    Option("--thinking", metavar="ROLE=LEVEL", help="Thinking level of a role."),
]
