"""All that leaves for a model before it asks anything. `--dry-run` prints this very object."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Protocol

from pydantic import BaseModel

from agentlab.analyst.agent.query_tool import QueryTool
from agentlab.analyst.agent.wording import phrase
from agentlab.data.dataset import Column
from agentlab.data.query import (
    ATTAINMENT,
    AVERAGE_ORDER,
    CUSTOMERS,
    MARGIN,
    ORDERS,
    PROFIT,
    REVENUE,
    TARGET,
    UNITS,
    Query,
    available,
    span,
)
from agentlab.data.query.wording import label_name
from agentlab.errors import UserError

PROMPTS = (
    "analyst_queries",
    "analyst_commentary",
    "analyst_correction",
    "analyst_own_code",
    "tool_query",
    "tool_python",
)
_KEY_FIGURES = (REVENUE, UNITS, ORDERS, CUSTOMERS, AVERAGE_ORDER, PROFIT, MARGIN)
_MOST_FINDINGS = 6
_ROWS_A_FINDING = 6
_MOST_LABELS_LISTED = 12


class Finding(Protocol):
    """What code found. Its headline holds labels, so only the report's reader sees it."""

    @property
    def headline(self) -> object: ...

    @property
    def amount(self) -> float: ...

    @property
    def kind(self) -> str: ...

    @property
    def members(self) -> Mapping[str, str]: ...

    @property
    def queries(self) -> Sequence[Query]: ...


class Script(BaseModel):
    code: str


class DataAnswer(BaseModel):
    answer: str

    def texts(self) -> dict[str, list[str]]:
        return {"answer": [self.answer]}


class ReportCommentary(BaseModel):
    answer: str = ""
    summary: str
    trends: list[str]
    recommendations: list[str]

    def texts(self) -> dict[str, list[str]]:
        return {
            "answer": [self.answer],
            "summary": [self.summary],
            "trends": self.trends[:6],
            "recommendations": self.recommendations[:3],
        }


@dataclass(frozen=True)
class Brief:
    instruction: str
    message: str
    tools: Mapping[str, tuple[str, type[BaseModel]]]
    """By name: the description, and the arguments."""
    schema: type[DataAnswer | ReportCommentary]
    files: Mapping[str, str]
    """What a sandbox would find in its folder. Each query adds a file."""
    shared: tuple[str, ...]
    """The columns whose real labels may be sent."""

    def as_json(self) -> dict[str, Any]:
        python = self.tools.get("run_python")
        return {
            "dry_run": True,
            "instruction": self.instruction,
            "message": self.message,
            "tool": python[0] if python else None,
            "tools": [
                {"name": name, "description": text, "parameters": arguments.model_json_schema()}
                for name, (text, arguments) in self.tools.items()
            ],
            "schema": self.schema.model_json_schema(),
            "files": dict(self.files),
            "shared": list(self.shared),
        }


def tagged(parts: Mapping[str, str]) -> str:
    return "\n".join(f"<{tag}>\n{text.strip()}\n</{tag}>" for tag, text in parts.items() if text)


def data_described(tool: QueryTool) -> str:
    """It is the same for every question, so that a server can cache it."""
    dataset = tool.dataset
    measures = [*available(dataset), *([TARGET, ATTAINMENT] if tool.targets else [])]
    lines = [f"Measures: {', '.join(map(str, measures))}"]
    if days := span(dataset):
        lines.append(f"Dates: {days.first} to {days.last}")
    lines.append("Columns:")
    lines.extend(
        f"- {column.name}: {_column_described(tool, column)}" for column in dataset.columns
    )
    return "\n".join(lines)


def facts_listed(tool: QueryTool, findings: Sequence[Finding]) -> str:
    """The key figures, then the figures behind each finding."""
    measures = [measure for measure in _KEY_FIGURES if measure in available(tool.dataset)]
    overall = [Query(measures), Query(measures[:1], against="year_before")] if measures else []
    blocks = list(_listings(tool, overall))
    names = {column.name for column in tool.dataset.columns}
    for number, finding in enumerate(findings[:_MOST_FINDINGS], start=1):
        members = [
            f"{column} = {label_name(column, tool.stand_ins.show(column, label), 'en')}"
            for column, label in finding.members.items()
            if column in names
        ]
        title = ", ".join([f"Finding {number}: {finding.kind.replace('_', ' ')}", *members])
        label = phrase("at_stake", tool.book.lang, finding=str(finding.headline).rstrip("."))
        stake = tool.book.add_amount(Decimal(finding.amount), label, dict(finding.members.items()))
        tool.texts_shown[stake.id] = stake.text
        lines = [title, f"at stake {{{stake.id}}} = {stake.text}"]
        blocks.append("\n".join([*lines, *_listings(tool, finding.queries)]))
    return "\n\n".join(blocks)


def _listings(tool: QueryTool, queries: Sequence[Query]) -> Iterator[str]:
    for query in queries:
        # The model does without a year before that the data lacks, or a column hidden from it.
        with suppress(UserError):
            yield tool.show(query, _ROWS_A_FINDING).listing


def _column_described(tool: QueryTool, column: Column) -> str:
    dataset, stand_ins = tool.dataset, tool.stand_ins
    roles = [role for role, holder in dataset.roles.items() if holder == column]
    kind = column.kind + (f", the {roles[0]}" if roles and roles[0] != column.kind else "")
    if column.kind != "text" or stand_ins.is_private(column):
        return kind
    is_shared = column.name in dataset.shared
    labels = stand_ins.sample(column) if is_shared else stand_ins.public_labels(column)
    shown = [stand_ins.show(column.name, label) or "" for label in labels[:_MOST_LABELS_LISTED]]
    more = ["..."] if len(labels) > len(shown) else []
    return f"{kind} ({', '.join([*shown, *more])})" if shown else kind
