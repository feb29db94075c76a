"""How often a planted story is among the first three findings, and a finding is made of nothing.

Run it as `python -m tests.benchmarks.findings [FILES_A_STORY] [FIRST_SEED]`.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.analyst.reports import report_on
from tests.analyst.stories import STORIES, planted, random_sales


def findings_of(story, folder):
    return report_on(*story.write(folder)).findings


def main():
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else 10_000
    with TemporaryDirectory() as name:
        folder, told = Path(name), 0
        for kind in STORIES:
            stories = (planted(kind, seed + n) for n in range(count))
            hits = sum(any(map(s.is_told_by, findings_of(s, folder)[:3])) for s in stories)
            print(f"{kind:<24} {hits} of {count}", flush=True)
            told, seed = told + hits, seed + count
        total = count * len(STORIES)
        print(f"among the first three    {told} of {total} (target: 9 in 10)")
        alarms = sum(bool(findings_of(random_sales(seed + n), folder)) for n in range(total))
        print(f"random files with one    {alarms} of {total} (target: none)")


if __name__ == "__main__":
    main()
