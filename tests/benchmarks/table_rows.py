"""Rows of real annual reports: is each figure under its year, with its scale?

python -m tests.benchmarks.table_rows FOLDER [published|tuning] [--misses]

The right answers come from another reader, poppler's `pdftotext -layout`, on the pages that
FinanceBench labels: the rows that hold one figure for each year of the header above them.
"""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks import filings

YEAR = re.compile(r"\b20[012]\d\b")
FIGURE = re.compile(r"\(?-?\d[\d,]*(?:\.\d+)?\)?%?|[—–-]")
SCALE = re.compile(r"(?i)(?:\bin |\()(million|thousand|billion)s\b")


@dataclass(frozen=True)
class Expected:
    label: str
    figures: tuple[tuple[str, str], ...]
    """Each year, with the figure under it."""
    scale: str


def expected_rows(pdf: Path, page: int) -> list[Expected]:
    command = ["pdftotext", "-layout", "-f", str(page), "-l", str(page), str(pdf), "-"]
    rows, years, scale = [], [], ""
    for line in subprocess.run(command, capture_output=True, text=True).stdout.splitlines():
        if named := SCALE.search(line):
            scale = named[1].lower()
        label, *cells = re.split(r"\s{2,}", re.sub(r"\$| (?=[)%])", "", line).rstrip())
        if not label and cells and re.search("[a-z]{3}", cells[0]) and not YEAR.search(cells[0]):
            label, *cells = cells
        if len(cells) > 1 and all(len(YEAR.findall(cell)) == 1 for cell in cells):
            years = [YEAR.search(cell)[0] for cell in cells]
        elif len(label) > 130:  # a paragraph ends the table
            years = []
        elif label and len(cells) == len(years) > 1 and all(map(FIGURE.fullmatch, cells)):
            rows.append(Expected(label, tuple(zip(years, cells, strict=True)), scale))
    return rows


def labelled_pages(folder: Path, files: list[str]) -> list[tuple[str, int]]:
    asked = [question for question in filings.questions(folder) if question.file in files]
    return sorted({(question.file, page) for question in asked for page in question.pages})


def bare(text: str) -> str:
    return re.sub(r"[^a-z\d(.]", "", text.lower())


def has_figures(cells: list[tuple[str, str]], expected: Expected) -> bool:
    """`cells` holds each cell's text and headers. A figure under two years is not right."""
    found = [(YEAR.findall(column), bare(text)) for text, column in cells[1:] if text.strip("$ ")]
    return [(set(years), text) for years, text in found] == [
        ({year}, bare(figure)) for year, figure in expected.figures
    ]


def main() -> None:
    from agentlab.dossier.corpus import Corpus

    folder, part = Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else "published"
    total = right = with_scale = right_scale = wrong_year = 0
    for files in filings.groups(folder, part):
        corpus = Corpus.open(filings.corpus_folder(folder, files))
        for file, page in labelled_pages(folder, files):
            rows = [excerpt for excerpt in corpus.page(file, page) if excerpt.cells]
            for expected in expected_rows(folder / "pdfs" / file, page):
                label = bare(re.sub(r"\(\w\)|[\d.]", "", expected.label))
                named = [r for r in rows if label in bare(re.sub(r"\(\w\)|[\d.]", "", r.text))]
                same = [
                    row
                    for row in named
                    if has_figures([(cell.text, cell.column) for cell in row.cells], expected)
                ]
                scaled = any(expected.scale in row.unit.lower() for row in same)
                total += 1
                right += bool(same)
                with_scale += bool(expected.scale)
                right_scale += bool(expected.scale) and scaled
                wrong_year += not same and any(
                    bare(cell.text) == bare(figure) != "" and year not in cell.column
                    for row in named
                    for cell in row.cells
                    if YEAR.search(cell.column)
                    for year, figure in expected.figures
                )
                if "--misses" in sys.argv and not scaled:
                    print(file, page, expected, [(r.text, r.columns, r.unit) for r in named[:1]])
    print(f"{right} of {total} rows have every figure under its year")
    print(f"{wrong_year} have a figure under another year")
    print(f"{right_scale} of the {with_scale} whose page gives a scale also come with it")


if __name__ == "__main__":
    main()
