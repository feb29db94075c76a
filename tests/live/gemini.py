"""The checks of the local run on real Gemini, then the probes, all under one cap."""

import sys

from agentlab.cost.measures import measure
from agentlab.cost.prices import Prices
from agentlab.model.choice import DEFAULTS, has_gemini
from tests.live import checks
from tests.live.probes import Prober

CAP_USD = 0.25
COMMANDS = {
    "dossier-main": (*checks.DOSSIER, "--impl", "main"),
    "dossier-adk": (*checks.DOSSIER, "--impl", "adk"),
    "analysis": (*checks.ANALYSIS, "--executor", "builtin"),
}
# Named, since a model from the user's settings might have no price, and so escape the cap.
MODELS = [f"--model={role}={model}" for role, (model, _) in DEFAULTS.items()]


class Purse:
    """Each run is capped at what the earlier ones left, their unanswered calls counted as paid."""

    def __init__(self):
        self.runs = []

    @property
    def spent_usd(self):
        measures = [measure(run, Prices.from_environment()) for run in self.runs]
        return sum(each.cost_usd + each.unconfirmed_usd for each in measures)

    @property
    def left_usd(self):
        return CAP_USD - self.spent_usd


def main():
    if not has_gemini():
        print("No Gemini key is set, so nothing was run. Set GEMINI_API_KEY.", file=sys.stderr)
        return 2
    root, purse, audits = checks.new_root(), Purse(), []
    for name, arguments in COMMANDS.items():
        audits.append(checks.check(root / name, *arguments, *MODELS, "--budget", purse.left_usd))
        purse.runs.append(audits[-1].run)
    exit_code = checks.report(audits)

    simulated = any(run.simulated for run in purse.runs)
    for question, answer in Prober(root, purse).answers():
        print(f"\n{question}\n  {'(simulated) ' * simulated}{answer}", flush=True)
    print(f"\nSpent ${purse.spent_usd:.3f} of ${CAP_USD}{', simulated' * simulated}.")
    if simulated:
        print("The simulator gave these answers, not Gemini: they settle nothing.")
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
