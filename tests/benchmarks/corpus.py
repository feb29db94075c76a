"""Indexing and search on 10,000 generated documents (100 MB), against SQLite's FTS5.

python -m tests.benchmarks.corpus [DOCUMENTS]
"""

import os
import resource
import sqlite3
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from agentlab.dossier.corpus import Corpus

VOCABULARY = 200_000
SYLLABLES = [c + v for c in "bcdfglmnprstv" for v in ("a", "e", "i", "o", "u", "é", "on")]


def generate(root, documents):
    """Write the corpus, with word frequencies that follow Zipf's law, and return questions."""
    rng = np.random.default_rng(0)
    sizes = np.minimum(2 + np.arange(VOCABULARY) // 100, rng.integers(3, 6, VOCABULARY))
    words = np.array(["".join(SYLLABLES[i] for i in rng.integers(0, 91, n)) for n in sizes], object)
    shares = np.cumsum(1 / np.arange(1, VOCABULARY + 1))

    def sentences(count, length):
        drawn = words[shares.searchsorted(rng.random((count, length)) * shares[-1])]
        return [" ".join(row).capitalize() + "." for row in drawn]

    for number in range(documents):
        title, *headings = sentences(7, 3)
        lines = [f"# {title}"]
        for heading in headings:
            lines += [f"## {heading}", *(" ".join(sentences(4, 13)) for _ in range(4))]
        path = root / f"{number % 100}" / f"{number}.md"
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_text("\n\n".join(lines), encoding="utf-8")
    return sentences(100, 8)


def timed(function, *arguments):
    """CPU seconds, which other work on the machine disturbs less than wall time."""
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def fts5_index(root, path):
    database = sqlite3.connect(path)
    database.execute("CREATE VIRTUAL TABLE p USING fts5(text, tokenize='porter unicode61')")
    for file in root.rglob("*.md"):
        paragraphs = file.read_text(encoding="utf-8").split("\n\n")
        database.executemany("INSERT INTO p VALUES (?)", zip(paragraphs))
    database.commit()
    return database


def fts5_search(database, question):
    query = " OR ".join(question.rstrip(".").split())
    return database.execute("SELECT * FROM p(?) ORDER BY rank LIMIT 10", [query]).fetchall()


def main():
    documents = int(sys.argv[1]) if sys.argv[1:] else 10_000
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        root = Path(folder, "documents")
        questions = generate(root, documents)
        megabytes = sum(file.stat().st_size for file in root.rglob("*.md")) / 1e6
        index_s, corpus = timed(Corpus.open, root)
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        reopen_s, _ = timed(Corpus.open, root)
        ours = [1000 * timed(corpus.search, question, 10)[0] for question in questions]
        fts5_s, database = timed(fts5_index, root, Path(folder, "fts5.sqlite"))
        theirs = [1000 * timed(fts5_search, database, question)[0] for question in questions[:20]]
    search_ms, fts5_ms = statistics.median(ours), statistics.median(theirs)
    print(f"{documents} documents, {megabytes:.0f} MB; times are CPU time")
    print(f"index   {index_s:.1f} s (target 30); FTS5 {fts5_s:.1f} s, ratio {fts5_s / index_s:.2f}")
    print(f"memory  {peak_mb:.0f} MB at the peak (target 1000)")
    print(f"reopen  {reopen_s:.2f} s")
    print(
        f"search  median {search_ms:.1f} ms, slowest {max(ours):.1f} ms (target 50); "
        f"FTS5 {fts5_ms:.0f} ms, ratio {fts5_ms / search_ms:.1f}"
    )


if __name__ == "__main__":
    main()
