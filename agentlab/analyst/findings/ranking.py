"""Every search, and their findings by the money at stake."""

from collections.abc import Sequence

from agentlab.analyst.findings.concentration import find_concentration
from agentlab.analyst.findings.customers import Cohorts, find_customer_changes
from agentlab.analyst.findings.finding import Finding, Search
from agentlab.analyst.findings.losses import find_losses
from agentlab.analyst.findings.periods import find_period_changes
from agentlab.analyst.findings.prices import find_price_cuts
from agentlab.analyst.findings.shifts import find_shifts
from agentlab.analyst.findings.targets import Attainment, find_target_gaps
from agentlab.data.query import Filter

_MOST_FINDINGS = 7


def ranked_findings(
    search: Search, cohorts: Cohorts | None, attainment: Attainment | None
) -> list[Finding]:
    """The causes are looked for first, so that their effects are not told a second time."""
    changes = find_price_cuts(search)
    changes += find_shifts(search, _without(changes))
    named = {member for finding in changes for member in finding.members.items()}
    findings = [
        *changes,
        *find_customer_changes(search, cohorts),
        *find_period_changes(search, _without(changes)),
        *find_losses(search),
        *find_concentration(search, named),
        *find_target_gaps(search, attainment),
    ]
    return sorted(findings, key=lambda finding: -finding.amount)[:_MOST_FINDINGS]


def _without(findings: Sequence[Finding]) -> list[Filter]:
    members = (member for finding in findings for member in finding.members.items())
    return [Filter(column, (label,), "!=") for column, label in members]
