"""From the groups in DuckDB to as much detail as Python holds cheaply."""

from collections.abc import Sequence

from agentlab.analyst.reading.sources.table import Row, exact
from agentlab.analyst.reading.sources.workspace import Workspace
from agentlab.analyst.sales import DAY, MONTH, Cuboid, Dimension, Ranking, Totals

MOST_CELLS = 25_000
LEADERS = 1_000
_FIGURES = "sum(amount) AS total, sum(quantity), sum(n)"


class Cells:
    """The table `cells`, joined to the table `dates`."""

    def __init__(
        self, workspace: Workspace, dimensions: dict[str, Dimension], *, quantities: bool
    ) -> None:
        self._workspace, self._dimensions, self._quantities = workspace, dimensions, quantities
        self._names = {"month": MONTH, "day": DAY} | {k: d.name for k, d in dimensions.items()}

    def cuboids(self, part: int, keys: Sequence[str], time: Sequence[str]) -> list[Cuboid]:
        """Everything at once if it fits; else the smallest labels together and each other alone."""
        labels = sorted(filter(self._is_small, keys), key=lambda k: self._dimensions[k].members)
        if self._fits(part, [*time, *labels]):
            whole = [*time, *(key for key in keys if key in labels)]
            return [self._cuboid(part, whole)] if whole or part == 0 else []
        month = list(time[:1])
        together = list(month)
        while labels and self._fits(part, [*together, labels[0]]):
            together.append(labels.pop(0))
        alone = [[*month, key] if self._fits(part, [*month, key]) else [key] for key in labels]
        days = [list(time)] if part == 0 and len(time) > 1 else []
        return [self._cuboid(part, columns) for columns in [together, *alone, *days]]

    def rankings(self, part: int, keys: Sequence[str]) -> dict[str, Ranking]:
        return {self._names[k]: self._ranking(part, k) for k in keys if not self._is_small(k)}

    def _ranking(self, part: int, key: str) -> Ranking:
        rows = f"FROM cells WHERE part = {part}"
        leaders = self._workspace.fetch(
            f"SELECT {key}, {_FIGURES} {rows} AND {key} NOT NULL GROUP BY 1"
            f" ORDER BY coalesce(total, 0) DESC, 1 LIMIT {LEADERS}"
        )
        sums = self._workspace.fetch(f"SELECT {key} NOT NULL, {_FIGURES} {rows} GROUP BY 1")
        labelled = {row[0]: self._totals(row) for row in sums}
        rest = [
            (whole or 0) - sum(row[i] or 0 for row in leaders)
            for i, whole in enumerate(max(sums)[1:], 1)
        ]
        named = {row[0]: self._totals(row) for row in leaders}
        return Ranking(named, self._totals(tuple(rest)), labelled.get(False))

    def _is_small(self, key: str) -> bool:
        return self._dimensions[key].members < MOST_CELLS

    def _fits(self, part: int, columns: Sequence[str]) -> bool:
        [(cells,)] = self._workspace.fetch(f"SELECT count(*) FROM ({_grouped(part, columns)})")
        return bool(cells <= MOST_CELLS)

    def _cuboid(self, part: int, columns: Sequence[str]) -> Cuboid:
        rows = self._workspace.fetch(f"{_grouped(part, columns)} ORDER BY ALL")
        names = tuple(self._names[column] for column in columns)
        return Cuboid(names, {row[:-3]: self._totals(row) for row in rows})

    def _totals(self, row: Row) -> Totals:
        amount, quantity, rows = row[-3:]
        counted = exact(quantity or 0) if self._quantities else None
        return Totals(exact(amount or 0), counted, int(rows))


def _grouped(part: int, columns: Sequence[str]) -> str:
    return (
        f"SELECT {', '.join([*columns, _FIGURES])} FROM cells LEFT JOIN dates USING (dated)"
        f" WHERE part = {part} GROUP BY ALL"
    )
