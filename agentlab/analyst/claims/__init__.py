"""The figure checker: each figure of a report is tied to the data and judged, with no model.

A text goes through `mentions` (words, names, numbers), `clauses`, then `frames` (context).
`readings` lists what a figure may mean, `ledger` computes each meaning, and `amounts`, `ranks`
and `trends` give the verdicts. The words of each language are data, in `vocabulary`.
"""

from agentlab.analyst.claims.check import check_report
from agentlab.analyst.claims.claim import Claim, Verdict
from agentlab.analyst.claims.ledger import Question

__all__ = ["Claim", "Question", "Verdict", "check_report"]
