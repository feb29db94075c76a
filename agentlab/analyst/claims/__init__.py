"""The figure checker: each figure of a report is tied to the data and judged, with no model.

Start at `check`, which takes each sentence or table cell through four steps, one package each:

1. `parsing`: `mentions` (figures, names, periods and known words), settled by `figures` and
   `lists`, then cut into `clauses` of one figure each, in which names take `roles`.
2. `context`: `labels` and `tables` give the passage a setting; `sentences` adds what was said
   before, and makes each clause a `Frame`, the only input of the next steps.
3. `meaning`: `readings` lists the questions that a figure may answer, by crossing `kinds`,
   `measures`, `subjects` and `comparisons`; `ranks` finds rankings; `doubts` forbids a verdict.
4. `verdicts`: `amounts`, `places` and `trends` set the text against the answers of the `ledger`.

All steps speak of `scope`, `periods` and `questions`. The words are data, in `vocabulary`.
"""

from agentlab.analyst.claims.check import check_report
from agentlab.analyst.claims.claim import Claim, Verdict
from agentlab.analyst.claims.questions import Question

__all__ = ["Claim", "Question", "Verdict", "check_report"]
