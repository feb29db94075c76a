"""A report as plain data. Markdown, the page and the workbook each lay it out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from agentlab.analyst.charts import Chart, Ranking, Tone
from agentlab.analyst.findings.finding import Finding
from agentlab.analyst.sentences import Figure, Sentence
from agentlab.analyst.wording import Wording

_ON_THE_FIRST_SCREEN = 4

Format = Literal["money", "price", "cents", "gap", "number", "percent", "growth", "points"]


class Quantity(NamedTuple):
    """A table's cell. Unlike a `Figure`, it is only put in words if it is shown."""

    value: Decimal | float
    format: Format

    def written(self, words: Wording) -> Figure:
        match self.format:
            case "money" | "gap":
                return words.whole_money(self.value, signed=self.format == "gap")
            case "price":
                return words.money(self.value)
            case "cents":
                return words.exact_money(self.value)
            case "number":
                return words.number(self.value)
            case "points":
                return words.points(self.value)
        return words.percent(self.value, signed=self.format == "growth")


Cell = str | Quantity | None


@dataclass(frozen=True)
class Table:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    total: Sequence[Cell] = ()
    name: str = ""
    """Of its sheet in the workbook, where the title is too long."""

    @property
    def all_rows(self) -> list[Sequence[Cell]]:
        return [*self.rows, self.total] if self.total else list(self.rows)


@dataclass(frozen=True)
class Tile:
    """A key figure over the whole file, and how it last changed."""

    name: str
    figure: Figure
    change: Figure | None = None
    tone: Tone = "plain"
    caption: str = ""
    """What the change is of, such as the latest year."""
    latest: Figure | None = None


@dataclass(frozen=True)
class Picture:
    file: str
    chart: Chart


@dataclass(frozen=True)
class Point:
    """Something said, and the chart that shows it."""

    headline: Sentence
    sentences: Sequence[Sentence]
    picture: Picture | None = None
    tone: Tone = "plain"
    at_stake: Figure | None = None


@dataclass(frozen=True)
class Report:
    words: Wording
    scope: Sentence
    warnings: Sequence[Sentence]
    total: Sentence
    tiles: Sequence[Tile]
    changes_note: Sentence
    key_table: Table
    opening_picture: Picture
    findings: Sequence[Finding]
    highlights: Sequence[Point]
    """The findings, or the one point that says why there is none."""
    trends: Sequence[Point]
    breakdowns: Sequence[Point]
    recommendations: Sequence[Point]
    tables: Sequence[Table]
    sheets: Sequence[Table]
    """Every table, with more of its lines, for the workbook."""
    bridge: Table
    notes: Sequence[str]
    totals: Mapping[str, Any]
    """Exact, for the JSON document."""

    @property
    def top_highlights(self) -> Sequence[Point]:
        return self.highlights[:_ON_THE_FIRST_SCREEN]

    @property
    def leaders(self) -> list[Sentence]:
        """Who sells most, where the findings leave room for it on the first screen."""
        rankings = [
            p for p in self.breakdowns if p.picture and isinstance(p.picture.chart, Ranking)
        ]
        room = max(_ON_THE_FIRST_SCREEN - 1 - len(self.highlights), 0)
        return [point.sentences[0] for point in rankings[:room]]

    @property
    def illustrated_findings(self) -> list[tuple[list[Point], Picture | None]]:
        """In their order, but for those that one chart shows, which come together."""
        groups: dict[object, list[Point]] = {}
        for point in self.highlights[: len(self.findings)]:
            groups.setdefault(point.picture.file if point.picture else id(point), []).append(point)
        return [(points, points[0].picture) for points in groups.values()]

    @property
    def has_bridge(self) -> bool:
        return bool(self.bridge.total)

    @property
    def pictures(self) -> list[Picture]:
        points = (*self.highlights, *self.trends, *self.breakdowns)
        pictures = [self.opening_picture, *(point.picture for point in points)]
        return list({picture.file: picture for picture in pictures if picture}.values())

    @property
    def figure_count(self) -> int:
        """In the text and the tables."""
        tables = (self.key_table, *self.tables)
        cells = (cell for table in tables for row in table.all_rows for cell in row)
        in_text = sum(len(sentence.figures) for sentence in self._sentences())
        return in_text + sum(isinstance(cell, Quantity) for cell in cells)

    def _sentences(self) -> Iterator[Sentence]:
        yield self.total
        for point in (*self.highlights, *self.trends, *self.breakdowns, *self.recommendations):
            yield from (point.headline, *point.sentences)
