"""The figure checker, for text that we did not write. It calls no model.

`check` takes a report through these steps:

1. `scanner` finds `mentions`: `numbers`, `dates`, `names` from the data, and the `vocabulary`.
2. `clauses` cuts each sentence around its figures, and `frames` adds its row and titles.
3. `doubts` sets aside what is no claim, or holds a word that is not understood.
4. `naming`, `measures`, `quantities`, `scopes` and `kinds` each read one thing from the words,
   and `readings` crosses them into the `questions` that a figure may answer.
5. `verdicts` and `ranks` set the text against the `answers`; `slips` explains what is wrong.
"""

from agentlab.verify.check import Check, check_report, check_text
from agentlab.verify.claim import Claim, Verdict

__all__ = ["Check", "Claim", "Verdict", "check_report", "check_text"]
