"""The flags that put a question to `bench` and `compare`."""

from typing import Annotated

from typer import Option

Choose = Annotated[
    str | None,
    Option(
        metavar="METRIC",
        help="Name the lowest on this metric, among those near enough to the best quality.",
    ),
]
Tolerances = Annotated[
    list[str] | None,
    Option(metavar="METRIC=N", help="The gap that does not matter, as quality=5 or cost_usd=2%."),
]
