"""How often a keyless dossier cites the page that FinanceBench labels as the evidence.

python -m tests.benchmarks.cited_pages FOLDER [published|tuning]

Each question is the whole request, and the corpus holds 15 filings. Citing more pages would raise
the score, so their number is printed beside it. Run it with no API key set.
"""

import asyncio
import re
import statistics
import sys
import tempfile
from pathlib import Path

from agentlab import api
from tests.benchmarks import filings

SOURCE = re.compile(r"([\w-]+\.pdf)\W+page (\d+)")


async def cited_pages(question: str, corpus: Path) -> set[tuple[str, int]]:
    settings = api.load_settings(sim_speed=1000)
    with tempfile.TemporaryDirectory() as folder:
        run = await api.run_dossier(
            question, corpus=corpus, out=Path(folder, "run"), settings=settings
        )
        text = Path(run.folder, "dossier.md").read_text("utf-8").replace("\\", "")
    return {(file, int(page)) for file, page in SOURCE.findall(text)}


async def main() -> None:
    folder, part = Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else "published"
    hits, counts, elsewhere = 0, [], 0
    for files in filings.groups(folder, part):
        corpus = filings.corpus_folder(folder, files)
        for question in filings.questions(folder):
            if question.file in files:
                cited = await cited_pages(question.text, corpus)
                hits += any((question.file, page) in cited for page in question.pages)
                counts.append(len(cited))
                company = question.file.split("_")[0].lower()
                elsewhere += any(not file.lower().startswith(company) for file, _ in cited)
    print(f"{hits} of {len(counts)} dossiers ({hits / len(counts):.0%}) cite a labelled page")
    print(f"{statistics.mean(counts):.1f} pages are cited on average")
    print(f"{elsewhere} dossiers cite another company's filing")


if __name__ == "__main__":
    asyncio.run(main())
