"""The figure checker: each figure of a report is tied to the data and judged, with no model.

1. Reading: `mentions` (with `names`, `dates`), `groups`, `clauses`, `roles`.
2. Context: `titles` and `tables` give a passage its setting; `context` makes `frames`.
3. Meaning: `readings` lists the `questions` that a figure may answer, from `kinds`, `measures`,
   `scopes` and `comparisons`; `doubts` says when not to judge.
4. Verdict: `ledger` computes the answers for `amounts`, `trends`, and `ranks` with `places`.

The words of each language are data, in `vocabulary`.
"""

from agentlab.analyst.claims.check import check_report
from agentlab.analyst.claims.claim import Claim, Verdict
from agentlab.analyst.claims.questions import Question

__all__ = ["Claim", "Question", "Verdict", "check_report"]
