"""The checker on reports that people published with their data.

    python -m tests.benchmarks.checker LABELS FOLDER

LABELS is one of `data/published-reports-*.jsonl`. FOLDER holds a clone of each repository that
they name, as `OWNER/NAME`. Each true figure is also corrupted by a seeded 8 to 40 %, one in
three at a time. `--list` prints the figures that did not get their verdict.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from agentlab.data.opening import open_dataset
from agentlab.data.options import ReadOptions
from agentlab.errors import UserError
from agentlab.resources import read_text
from agentlab.verify import check_text

TURNS = 3


def extract(clones, entry, key, folder):
    target = Path(folder, Path(entry[key]).name)
    command = ["git", "-C", clones / entry["repo"], "show", f"{entry['commit']}:{entry[key]}"]
    target.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)
    return target


def places(markdown, labels):
    """Where each labelled figure stands. A figure that a line repeats is taken in order."""
    line_starts = [0, *(match.end() for match in re.finditer("\n", markdown))]
    taken = set()
    for label in labels:
        pattern = re.compile(rf"(?<!\d)(?<!\d[.,]){re.escape(label['figure'])}(?![.,]?\d)")
        matches = pattern.finditer(markdown, line_starts[label["line"] - 1])
        span = next(match.span() for match in matches if match.span() not in taken)
        taken.add(span)
        yield label, span


def corrupted(figure, dice):
    """Other digits, with the same separators."""
    digits = re.sub(r"\D", "", figure)
    width, other = len(digits), digits
    for _ in range(100):
        factor = 1 + dice.choice([-1, 1]) * dice.uniform(0.08, 0.4)
        other = str(round(int(digits) * factor)).zfill(width)
        same_shape = len(other) == width and (other[0] == "0") == (digits[0] == "0")
        if same_shape and abs(int(other) - int(digits)) > 1:
            break
    else:
        other = str(int(digits) + 3).zfill(width)[-width:]
    replacements = iter(other)
    return re.sub(r"\d", lambda _: next(replacements), figure)


def claim_at(claims, span):
    return next((claim for claim in claims if claim.start < span[1] and span[0] < claim.end), None)


def judge_corrupted(markdown, labelled, dataset, dice):
    for label, (start, end) in labelled:
        markdown = markdown[:start] + corrupted(label["figure"], dice) + markdown[end:]
    claims = check_text(markdown, dataset) if labelled else ()
    for label, span in labelled:
        yield "corrupted", claim_at(claims, span), label


def judge(entry, clones):
    """Yields the group of each figure, its claim if there is one, and its line."""
    with tempfile.TemporaryDirectory() as folder:
        markdown = read_text(extract(clones, entry, "report_path", folder))
        data = extract(clones, entry, "data_path", folder)
        flags = entry["flags"]
        options = {
            name[2:].replace("-", "_"): value
            for name, value in zip(flags[::2], flags[1::2], strict=True)
        }
        labelled = list(places(markdown, entry["claims"]))
        dice = random.Random(entry["repo"])
        try:
            with open_dataset([str(data)], ReadOptions(**options)) as dataset:
                claims = check_text(markdown, dataset)
                for label, span in labelled:
                    yield str(label["truth"]).lower(), claim_at(claims, span), label
                true = [each for each in labelled if each[0]["truth"]]
                for turn in range(TURNS):
                    yield from judge_corrupted(markdown, true[turn::TURNS], dataset, dice)
        except UserError as error:
            print(f"{entry['repo']}: the data was refused: {error}", file=sys.stderr)
            for label, _ in labelled:
                groups = ("true", "corrupted") if label["truth"] else ("false",)
                yield from ((group, None, label) for group in groups)


def measure(labels, clones):
    counts = {group: Counter() for group in ("true", "false", "corrupted")}
    for line in Path(labels).read_text("utf-8").splitlines():
        entry = json.loads(line)
        for group, claim, label in judge(entry, Path(clones)):
            verdict = claim.verdict if claim else "unchecked"
            counts[group][verdict] += 1
            if "--list" in sys.argv and verdict != ("verified" if group == "true" else "wrong"):
                place = f"{entry['repo'][:12]}:{label['line']} {label['figure']}"
                print(group, verdict, place, claim and (claim.reason or claim.question), sep=" | ")
    for group, verdicts in counts.items():
        total = verdicts.total()
        shares = (f"{name} {count} ({count / total:.1%})" for name, count in verdicts.most_common())
        print(f"{total} {group} figures: {', '.join(shares)}")


if __name__ == "__main__":
    measure(*sys.argv[1:3])
