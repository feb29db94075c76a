"""Small documents for the tests of the corpus."""

from pathlib import Path

from agentlab.dossier.corpus import Corpus

ROOT = Path("docs")


def write(files):
    for name, content in files.items():
        path = ROOT / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def corpus_of(files):
    write(files)
    return Corpus.open(ROOT)


def passages(corpus, file):
    return corpus.read(file, 0, 10**9)


def excerpts_of(file, content):
    found = passages(corpus_of({file: content}), file)
    return [excerpt for passage in found for excerpt in passage.excerpts]


def texts_of(file, content):
    return [excerpt.text for excerpt in excerpts_of(file, content)]


def rows_of(file, content):
    """Each row as its cells by header."""
    rows = (excerpt for excerpt in excerpts_of(file, content) if excerpt.cells)
    return [{cell.column: cell.text for cell in row.cells} for row in rows]


def text(x, y, words, size=10):
    """Drawing instructions. Courier is 0.6 of its size wide, and y counts from the top."""
    escaped = words.replace("(", r"\(").replace(")", r"\)")
    return f"BT /F {size} Tf {x} {800 - y} Td ({escaped}) Tj ET\n"


def rule(left, right, y):
    return f"{left} {800 - y} {right - left} 0.5 re f\n"


def table(rows, top=100, rights=(300, 380, 460, 540)):
    """Labels on the left, and the other cells aligned on their right."""
    drawn = ""
    for number, (label, *cells) in enumerate(rows):
        y = top + 14 * number
        drawn += text(50, y, label) if label else ""
        for cell, right in zip(cells, rights, strict=False):
            drawn += text(right - 6 * len(cell), y, cell) if cell else ""
    return drawn


def lines(*rows, x=50, top=100):
    return "".join(text(x, top + 12 * number, row) for number, row in enumerate(rows))


def pdf(*pages):
    """The smallest PDF whose pages follow these drawing instructions."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>"
    for n, stream in enumerate(pages):
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 800 800]{font}/Contents {4 + 2 * n} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
