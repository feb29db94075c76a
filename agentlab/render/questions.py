"""A model's answer in the terminal, and what a dry run would send."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from rich.text import Text

from agentlab.analyst.agent import Brief, Prose, sharing_notice
from agentlab.figures.escaping import one_line, printable
from agentlab.render.console import SIMULATED, notice, out, plain, print_json

if TYPE_CHECKING:
    from agentlab.api.questions import Answer

_STYLES = {"fact": "bold", "struck": "red", "remark": "yellow"}


def show_answer(answer: Answer, *, as_json: bool) -> None:
    """The answer, what each figure is, and its queries on stdout; how it went on stderr."""
    said = answer.contribution
    if as_json:
        print_json(answer.as_json())
    elif said.answer:
        # The terminal wraps the lines: Rich would break a French figure at its no-break spaces.
        out.print(_styled(said.answer), soft_wrap=True, end="\n\n")
        notes = [f"[{n}] {one_line(fact.label)}" for n, fact in enumerate(said.notes, start=1)]
        for line in (*notes, *said.queries):
            out.print(plain(line, "dim"), soft_wrap=True)
    if said.answer is None:
        notice(f"The model gave no answer: {said.failure}", "bold red")
    for warning in (*said.cautions, *answer.warnings):
        notice(warning)
    if said.simulated:
        notice(SIMULATED)
    elif answer.calls:
        cost = "unknown" if answer.cost_usd is None else f"${answer.cost_usd:.4f}"
        notice(f"Model calls: {answer.calls}. Cost: {cost}.", "")
    notice(f"Folder: {answer.folder}", "")


def show_brief(brief: Brief, *, as_json: bool) -> None:
    """Printed unwrapped, so that it is the very text that would leave."""
    document = brief.as_json()
    if as_json:
        print_json(document)
    else:
        parts = {
            "instruction": brief.instruction,
            "tools": "\n".join(json.dumps(tool) for tool in document["tools"]),
            "schema of the answer": json.dumps(document["schema"]),
            "message": brief.message,
        }
        parts |= {f"{name}, for the sandbox": table for name, table in brief.files.items()}
        for title, text in parts.items():
            out.rule(title, align="left")
            out.file.write(printable(text) + "\n")
    if sharing := sharing_notice(brief.shared, "en"):
        notice(sharing)
    notice("The results of the model's queries would follow, under the same stand-ins.", "")
    notice("Dry run: nothing was sent, and nothing was written.", "")


def _styled(prose: Prose) -> Text:
    text = Text()
    for piece in prose.pieces:
        # A pipe, or NO_COLOR, would lose a line drawn through a wrong figure.
        written = f"~~{piece.text}~~" if piece.source == "struck" else piece.text
        text.append(plain(written, _STYLES.get(piece.source, "")))
        if piece.fact:
            text.append(f" [{prose.note_numbers[piece.fact.id]}]", "dim")
    return text
