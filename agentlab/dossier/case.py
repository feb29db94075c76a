"""What a dossier is asked: a request, a corpus and, perhaps, a rubric."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentlab.dossier.corpus import Corpus
from agentlab.errors import UserError
from agentlab.resources import bundled, prompt, read_text
from agentlab.runs.folders import fingerprint
from agentlab.scoring.rubric import Rubric

SAMPLE = "vendors"
MAX_REQUEST_CHARS = 20_000
PROMPTS = (
    *("planner", "finder", "finder_repair", "tool_search", "tool_read"),
    *("section_writer", "decision_writer", "section_repair"),
    *("judge", "sentence_judge", "landing", "retry"),
)
_LAYOUT = "A case is a folder with request.md, corpus/ and, if it is scored, rubric.toml."
_FILE_NAME = re.compile(r"\S+\.(?:txt|md|csv|tsv|jsonl?|xlsx|docx|pdf)", re.IGNORECASE)

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Case:
    name: str
    request: str
    corpus: Corpus
    rubric: Rubric | None
    prompts: Mapping[str, str]
    origin: Mapping[str, Any]
    """The arguments of `open_case` that give this case again, from any folder."""
    judge: bool = False
    """Whether the `judge` model reads each sentence beside its sources."""

    @property
    def fingerprints(self) -> dict[str, str]:
        return {
            "request": fingerprint(self.request),
            "prompts": fingerprint(*self.prompts.values()),
            "corpus": self.corpus.fingerprint,
        } | ({"rubric": self.rubric.fingerprint} if self.rubric else {})


def open_case(
    question: str | None = None,
    corpus: Path | str | None = None,
    case: Path | str | None = None,
    *,
    progress: Progress | None = None,
    judge: bool = False,
) -> Case:
    """Read and index a case; with no argument, the bundled one.

    A question or a corpus replaces the case's own. Its rubric does not score another question.
    """
    if corpus is not None and question is None and case is None:
        raise UserError(
            "--corpus was given with no question.",
            hint='Ask one: agentlab dossier "QUESTION" --corpus DIR.',
        )
    folder = bundled("samples") / SAMPLE if case is None else Path(case)
    if not folder.is_dir():
        raise UserError(f"{folder}: no such case folder.", hint=_LAYOUT)
    request = (read_text(_required(folder, "request.md")) if question is None else question).strip()
    if not 0 < len(request) <= MAX_REQUEST_CHARS:
        raise UserError(
            f"The request has {len(request):,} characters.",
            hint=f"Write one of 1 to {MAX_REQUEST_CHARS:,}; long material belongs in the corpus.",
        )
    if request != request.encode(errors="replace").decode():
        raise UserError(
            "The question is not UTF-8 text.",
            hint="Set the terminal to UTF-8, or put the question in the request.md of a case.",
        )
    rubric_file = _find(folder, "rubric.toml") if question is None else None
    rubric = Rubric.load(rubric_file) if rubric_file else None
    documents = _required(folder, "corpus") if corpus is None else Path(corpus)
    return Case(
        name=(folder if corpus is None else documents).resolve().name,
        request=request,
        corpus=Corpus.open(documents, progress),
        rubric=rubric,
        prompts={name: prompt(name) for name in PROMPTS},
        origin={
            "question": question,
            "corpus": corpus and str(documents.resolve()),
            "case": case and str(folder.resolve()),
        },
        judge=judge,
    )


def refuse_path(question: str) -> None:
    """A path typed as the question would be researched word for word, and paid for."""
    name = question.strip()
    # Unlike pathlib, os.path answers False for a text that is too long to be a name.
    if os.path.isfile(name) or _FILE_NAME.fullmatch(name):  # noqa: PTH113
        raise UserError(
            f"{name} is a file's name, not a question.",
            hint="For a file of questions, pass --cases FILE; for documents, --corpus DIR.",
        )
    if os.path.isdir(name):  # noqa: PTH112
        raise UserError(
            f"{name} is a folder, not a question.",
            hint="For a case, pass --case DIR; for documents, a question and --corpus DIR.",
        )


def _find(folder: Path, name: str) -> Path | None:
    return next((path for path in sorted(folder.iterdir()) if path.name.lower() == name), None)


def _required(folder: Path, name: str) -> Path:
    if (path := _find(folder, name)) is None:
        raise UserError(f"The case {folder} has no {name}.", hint=_LAYOUT)
    return path
