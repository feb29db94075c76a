"""FinanceBench's open set (Patronus AI, CC BY-NC 4.0), split for tuning and for publishing.

FOLDER is a clone of github.com/patronus-ai/financebench at cc39aeb. None of it is stored here.
"""

import json
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

CORPUS_FILINGS = 15


@dataclass(frozen=True)
class Question:
    text: str
    company: str
    file: str
    pages: frozenset[int]
    """Those labelled as holding the evidence, counted from 1."""


def questions(folder: Path) -> list[Question]:
    """Those whose filing is in the folder."""
    lines = (folder / "data/financebench_open_source.jsonl").read_text("utf-8").splitlines()
    found = [
        Question(
            entry["question"],
            entry["company"],
            entry["doc_name"] + ".pdf",
            frozenset(evidence["evidence_page_num"] + 1 for evidence in entry["evidence"]),
        )
        for entry in map(json.loads, lines)
    ]
    return [question for question in found if (folder / "pdfs" / question.file).exists()]


def groups(folder: Path, part: str) -> list[list[str]]:
    """Groups of 15 filings: the one with the most questions is published, the others tune."""
    counts = Counter(question.file for question in questions(folder))
    ranked = sorted(counts, key=lambda file: (-counts[file], file))
    if part == "published":
        return [ranked[:CORPUS_FILINGS]]
    rest = sorted(ranked[CORPUS_FILINGS:])
    return [rest[start : start + CORPUS_FILINGS] for start in range(0, len(rest), CORPUS_FILINGS)]


def corpus_folder(folder: Path, files: list[str]) -> Path:
    """A copy of these filings, kept so that its index is built once."""
    root = folder / "corpora" / Path(files[0]).stem
    if not root.exists():
        root.mkdir(parents=True)
        for file in files:
            shutil.copy(folder / "pdfs" / file, root)
    return root
