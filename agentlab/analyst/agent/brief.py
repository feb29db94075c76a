"""All that leaves for a model or a sandbox. `--dry-run` prints this very object."""

from dataclasses import dataclass

from agentlab.analyst.agent.table import FILE_NAME, Table, fit_table
from agentlab.analyst.report.document import Commentary, Draft, markdown_of
from agentlab.resources import prompt

PROMPTS = ("analyst", "analyst_builtin", "analyst_sandbox", "analyst_tool", "analyst_repair")
# A model-side table is paid for as input, and must be short enough to retype.
_MOST_BYTES_IN_A_REQUEST = 16_000
_MOST_BYTES_IN_A_SANDBOX = 8_000_000
_LINES_PREVIEWED = 6


@dataclass(frozen=True)
class Brief:
    instruction: str
    message: str
    facts: str
    """The part of the message that a repair request repeats."""
    table: Table
    tool: str | None
    """The description of `run_python`; None when the model runs code on its own side."""


def brief_for(draft: Draft, *, model_side: bool) -> Brief:
    """`draft` is the one with stand-ins."""
    question = draft.question or ""
    room = _MOST_BYTES_IN_A_REQUEST if model_side else _MOST_BYTES_IN_A_SANDBOX
    table = fit_table(draft.sales, room, question)
    lines = table.csv.splitlines(keepends=True)
    facts = markdown_of(draft.sections(Commentary()))
    parts = {
        "language": {"fr": "français", "en": "English"}[draft.words.lang],
        "draft": facts,
        "file": FILE_NAME,
        "table" if model_side else "first_lines": "".join(
            lines if model_side else lines[:_LINES_PREVIEWED]
        ),
        "question": question,
    }
    executor = "analyst_builtin" if model_side else "analyst_sandbox"
    return Brief(
        instruction=f"{prompt('analyst')}\n\n{prompt(executor)}",
        message=tagged(parts),
        facts=facts,
        table=table,
        tool=None if model_side else prompt("analyst_tool"),
    )


def tagged(parts: dict[str, str]) -> str:
    return "\n\n".join(f"<{tag}>\n{text.strip()}\n</{tag}>" for tag, text in parts.items() if text)
