"""How often `--passes auto` is right, and with how many trials, beside a full grid.

python -m tests.benchmarks.choosing [choice|unseen|comparison]
"""

import sys

import numpy as np

from tests.bench.simulation import (
    SPREAD,
    TOLERANCE,
    choose_among,
    compare_until_settled,
    right_choice,
)

EXPERIMENTS = 500
UNSEEN_EXPERIMENTS = 200
GRID_EXPERIMENTS = 20_000
MOST_GRID_PASSES = 200
# True qualities, from the cheapest configuration to the dearest.
FIELDS = {
    "a plateau": [60, 68, 75, 82.5, 90, 89, 88, 90],
    "a slow climb": [62, 70, 76, 80, 89, 88, 90, 90],
    "a crowded top": [70, 76, 81, 88.5, 86, 89, 88, 90],
    "a cheap surprise": [70, 74, 78, 88, 80, 90, 85, 84],
    "one point too poor": [70, 75, 78, 84, 90, 89, 88, 90],
}


def grid_trials(means, accuracy, rng):
    """The smallest full grid that is as often right, choosing on the means as we do."""
    noise = rng.normal(size=(GRID_EXPERIMENTS, len(means)))
    for passes in range(2, MOST_GRID_PASSES):
        seen = np.array(means) + noise * SPREAD / passes**0.5
        chosen = (seen >= seen.max(axis=1, keepdims=True) - TOLERANCE).argmax(axis=1)
        if np.mean(chosen == right_choice(means)) >= accuracy:
            break
    return passes * len(means)


def choice():
    rng = np.random.default_rng(2027)
    print(f"8 configurations, spread {SPREAD}, tolerance {TOLERANCE}, {EXPERIMENTS} benches each")
    print("Target: right 95% of the time, with half the trials of a grid that is as often right")
    runs = [(name, means, 0) for name, means in FIELDS.items()]
    runs.append(("a plateau, all falling 0.1 point a trial", FIELDS["a plateau"], -0.1))
    for name, means, drift in runs:
        choices = [choose_among(means, rng, drift=drift) for _ in range(EXPERIMENTS)]
        kept = np.array([int(each.kept.name) for each in choices])
        settled = np.array([each.settled for each in choices])
        right = np.mean(kept == right_choice(means))
        trials = np.mean([each.trials for each in choices])
        too_poor = np.array(means)[kept] < max(means) - TOLERANCE
        grid = grid_trials(means, right, rng)
        print(
            f"  {name}: right {right:.1%} with {trials:.0f} trials; a grid needs {grid} "
            f"(ratio {trials / grid:.2f}), and {grid_trials(means, 0.95, rng)} for 95%; "
            f"settled {settled.mean():.0%}, on one too poor {np.mean(settled & too_poor):.1%}",
            flush=True,
        )


def unseen():
    """Fields drawn at random, and the worst ones: a loss that is barely past the tolerance."""
    rng = np.random.default_rng(2028)
    print(f"Other fields, {UNSEEN_EXPERIMENTS} benches each")
    draws = {
        "8 drawn evenly from 60 to 90": lambda: rng.uniform(60, 90, 8),
        "2, the cheaper one losing 6": lambda: np.array([84, 90]),
        "2, the cheaper one losing just over 5": lambda: np.array([84.99, 90]),
        "8, of which one loses just over 5": lambda: np.array([*[40] * 6, 84.99, 90]),
    }
    for name, draw in draws.items():
        right, too_poor, trials = [], [], []
        for _ in range(UNSEEN_EXPERIMENTS):
            means = draw()
            found = choose_among(means, rng)
            kept = int(found.kept.name)
            right.append(kept == right_choice(means))
            too_poor.append(found.settled and means[kept] < max(means) - TOLERANCE)
            trials.append(found.trials)
        print(
            f"  {name}: right {np.mean(right):.1%} with {np.mean(trials):.0f} trials; "
            f"settled on one too poor {np.mean(too_poor):.1%}",
            flush=True,
        )


def comparison():
    rng = np.random.default_rng(2027)
    print(f"Plain comparisons, {EXPERIMENTS} benches each (target: at most 5% of false verdicts)")

    def normal(gap, spread=SPREAD, drift=0):
        return lambda n, case, clock: rng.normal(80 + gap * n + drift * clock, spread)

    designs = {
        "no gap": (normal(0), {}),
        "no gap, 4 configurations": (normal(0), {"configurations": 4}),
        "no gap, falling 0.2 point a trial": (normal(0, drift=-0.2), {}),
        "no gap, pass or fail": (lambda *_: 100 * (rng.random() < 0.7), {}),
        "no gap, 40 cases": (normal(0, spread=20), {"cases": 40, "passes": 2}),
        "a gap at the tolerance": (normal(TOLERANCE), {}),
        "a clear gap of 20": (normal(20), {}),
        "a clear tie, spread 1.5": (normal(0, spread=1.5), {}),
    }
    for name, (quality, design) in designs.items():
        ends = [compare_until_settled(quality, rng, **design) for _ in range(EXPERIMENTS)]
        differs = np.mean([any(c.shown for c in found) for found, _ in ends])
        same = np.mean([any(c.verdict == "equivalent" for c in found) for found, _ in ends])
        runs = np.mean([count for _, count in ends])
        print(f"  {name}: differs {differs:.1%}, the same {same:.1%}, {runs:.0f} runs", flush=True)


def main():
    for part in (choice, unseen, comparison):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()


if __name__ == "__main__":
    main()
