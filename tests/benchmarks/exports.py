"""Is the revenue right, with no flag, on exports that other people published?

Run it as `python -m tests.benchmarks.exports FOLDER [BATCH]`. Missing files are downloaded into
the folder. `exports.jsonl` gives each file's right totals, which a model worked out with pandas
before agentlab first read it. It gives no address for a file that holds personal details.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlretrieve

from agentlab.data.opening import open_dataset
from agentlab.data.questions import Question
from agentlab.errors import UserError

TOLERANCE = 0.005
"""Systems round tax and refunds in their own ways."""


def is_right(total, export):
    return any(abs(float(total) - right) <= TOLERANCE * right for right in export["totals"])


def verdict(path, export):
    try:
        with open_dataset([str(path)], need_revenue=True) as dataset:
            reading = dataset.reading
    except Question as question:
        offered = any(is_right(candidate.total, export) for candidate in question.candidates)
        fair = offered and export.get("fair_to_ask")
        detail = f"{'with' if offered else 'WITHOUT'} the right total: {question}"
        return "fairly asked" if fair else "needlessly refused", detail
    except UserError as error:
        return "needlessly refused", str(error)
    detail = f"{reading.revenue:,.2f} by {reading.recipe}, for {export['totals'][0]:,.2f}"
    return "right" if is_right(reading.revenue, export) else "SILENTLY WRONG", detail


def main():
    folder, batches = Path(sys.argv[1]), sys.argv[2:]
    lines = Path(__file__).with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
    verdicts = Counter()
    for export in map(json.loads, lines):
        path = folder / export["file"]
        if batches and str(export["batch"]) not in batches:
            continue
        if not path.exists() and "repo" in export:
            folder.mkdir(exist_ok=True)
            address = quote(f"{export['repo']}/{export['commit']}/{export['path']}")
            urlretrieve(f"https://raw.githubusercontent.com/{address}", path)
        outcome, detail = verdict(path, export) if path.exists() else ("not available", "")
        verdicts[outcome] += 1
        print(f"{export['file']:<10} {export['system'] or '':<17} {outcome:<19} {detail[:150]}")
    print(", ".join(f"{count} {outcome}" for outcome, count in verdicts.most_common()))


if __name__ == "__main__":
    main()
