"""`agentlab score`, as a function."""

from pathlib import Path

from agentlab.resources import read_text
from agentlab.scoring.rubric import Rubric, Score


def score(rubric: str | Path, file: str | Path) -> Score:
    """Try a rubric on a text file. No model is called, so a `judge` item counts as missed."""
    return Rubric.load(Path(rubric)).score(_text_to_score(Path(file)))


def _text_to_score(file: Path) -> str:
    """A dossier in its run's folder is scored as its run did: without its request and sources."""
    if file.name == "dossier.md" and file.with_name("journal.jsonl").is_file():
        from agentlab.dossier.runner import body_of

        return body_of(file.parent)
    return read_text(file)
