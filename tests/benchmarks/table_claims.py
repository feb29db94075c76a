"""Right and wrong claims on rows of real annual reports, through the dossier's checks.

python -m tests.benchmarks.table_claims FOLDER [published|tuning] [--misses]

The rows and their right readings are those of `table_rows`. Percentages, and figures with two
decimals, which are mostly per share, are left out: the page's scale is not theirs.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from tests.benchmarks import filings
from tests.benchmarks.table_rows import bare, expected_rows, has_figures, labelled_pages

UNSCALED = "scale left out"
AMOUNT = re.compile(r"\(?[1-9][\d,]*(?:\.\d)?\)?")


def claims(expected):
    """Each kind of claim: whether it is right, the cell that the finding names, and the prose."""
    year, latest = max(expected.figures)
    earlier = max((pair for pair in expected.figures if pair[0] < year), default=("", ""))[1]
    if not (expected.scale and AMOUNT.fullmatch(latest) and AMOUNT.fullmatch(earlier)):
        return {}

    def amount(cell):
        return ("-$" if "(" in cell else "$") + cell.strip("()")

    def said(figure):
        return f"The amount was {figure} in {year} [f1]."

    scale = expected.scale
    kinds = {
        "right, typed": (True, latest, said(f"{amount(latest)} {scale}")),
        "right, by reference": (True, latest, said("{f1}")),
        UNSCALED: (False, latest, said(amount(latest))),
    }
    if all(earlier.strip("()") != cell.strip("()") for y, cell in expected.figures if y == year):
        kinds["last year's, typed"] = (False, latest, said(f"{amount(earlier)} {scale}"))
        kinds["last year's, by reference"] = (False, earlier, said("{f1}"))
    if "(" in latest:
        kinds["sign left out"] = (False, latest, said(f"${latest.strip('()')} {scale}"))
    return kinds


def main():
    from agentlab.dossier.corpus import Corpus
    from agentlab.dossier.evidence.reading import Reader, Refused
    from agentlab.dossier.prose.checking import check_draft
    from agentlab.dossier.prose.parts import Briefing
    from agentlab.dossier.schemas import Finding

    folder, part = Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else "published"
    tried, passed, unread = Counter(), Counter(), 0
    for files in filings.groups(folder, part):
        corpus = Corpus.open(filings.corpus_folder(folder, files))
        reader = Reader(corpus, [], "en")
        for file, page in labelled_pages(folder, files):
            rows = [excerpt for excerpt in corpus.page(file, page) if excerpt.cells]
            for expected in expected_rows(folder / "pdfs" / file, page):
                same = [
                    row
                    for row in rows
                    if has_figures([(cell.text, cell.column) for cell in row.cells], expected)
                ]
                if not same:
                    unread += bool(claims(expected))
                    continue
                row = max(same, key=lambda row: bare(expected.label) in bare(row.text))
                for kind, (is_right, cell, prose) in claims(expected).items():
                    finding = Finding(subject="", criterion="", ids=[row.id], value=cell)
                    try:
                        briefing = Briefing([reader.read(finding)], "", [], [], "en")
                    except Refused as refusal:
                        is_clean, text = False, str(refusal)
                    else:
                        [sentence] = check_draft(prose, briefing)
                        is_clean, text = not sentence.faults, sentence.body
                    # Without its scale a claim is not right; labelled with it, it is not wrong.
                    is_clean = is_clean and (expected.scale in text.lower()) == (kind != UNSCALED)
                    tried[kind] += 1
                    passed[kind] += is_clean
                    if "--misses" in sys.argv and is_clean != is_right:
                        print(kind, file, page, text, row.text, row.context, sep=" ¦ ")
    for kind, count in tried.items():
        print(f"{kind}: {passed[kind]} of {count} stand as written")
    print(f"{unread} more rows were not read as pdftotext reads them, and got no claim")


if __name__ == "__main__":
    main()
