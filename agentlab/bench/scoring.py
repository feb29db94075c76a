"""The quality of a trial's output: by `--score`, by a rubric, or by what it was to hold."""

import re
import subprocess
from collections.abc import Sequence

from agentlab.bench.commands import ScoreCommand, fill
from agentlab.bench.workload import Case
from agentlab.errors import UserError
from agentlab.figures.text import fold
from agentlab.runs.events import Scored
from agentlab.runs.folders import fingerprint
from agentlab.scoring.rubric import Rubric

TOP_SCORE = 100.0
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?")


class Scorer:
    def __init__(
        self, cases: Sequence[Case], command: ScoreCommand | None, timeout_s: float
    ) -> None:
        self._command = command
        self._timeout_s = timeout_s
        paths = {case.rubric for case in cases if case.rubric and not command}
        self._rubrics = {path: Rubric.load(path) for path in paths}
        if command:
            command.check()

    def refuse_judged(self) -> None:
        for path, rubric in self._rubrics.items():
            if rubric.judged:
                raise UserError(
                    f"{path} has items for a judge, which only a dossier's run can ask.",
                    hint="Remove them, or have a --score command ask a model.",
                )

    def fingerprints(self, case: Case) -> dict[str, str]:
        """What the answer to this case is held to."""
        if self._command:
            return {"--score": fingerprint(*self._command.words)}
        found = {"expect": fingerprint(case.expect)} if case.expect else {}
        if case.rubric:
            found["rubric"] = self._rubrics[case.rubric].fingerprint
        return found

    def applies_to(self, case: Case) -> bool:
        return bool(self._command or case.expect or case.rubric)

    def score(self, case: Case, output: str, own: Scored | None) -> Scored:
        """`own` is the score by the case's rubric, if the run gave itself one."""
        if self._command:
            return self._by_command(self._command, case, output)
        if case.expect and not holds(output, case.expect):
            return Scored(quality=0, missed=[case.expect])
        if not case.rubric:
            return Scored(quality=TOP_SCORE)
        if own:
            return own
        rubric = self._rubrics[case.rubric]
        if rubric.judged:
            return Scored(reason="the judge gave no verdict")
        score = rubric.score(output, {})
        return Scored(quality=score.quality, missed=score.missed)

    def _by_command(self, command: ScoreCommand, case: Case, output: str) -> Scored:
        values = {"input": case.input or "", "expect": case.expect or "", "id": case.name}
        try:
            done = subprocess.run(
                fill(command.words, values),
                input=output.encode(errors="replace"),
                capture_output=True,
                cwd=command.folder,
                timeout=self._timeout_s,
            )
        except subprocess.TimeoutExpired:
            return Scored(reason=f"--score took over {self._timeout_s:g} s")
        except OSError as error:
            return Scored(reason=f"--score could not start: {error.strerror}")
        if done.returncode:
            said = _last_line(done.stderr) or "it wrote nothing on stderr"
            return Scored(reason=f"--score exited {done.returncode}: {said}")
        printed = _last_line(done.stdout)
        if not _NUMBER.fullmatch(printed):
            return Scored(reason=f"--score printed {printed!r}, which is not a number")
        return Scored(quality=float(printed.replace(",", ".")))


def holds(output: str, expect: str) -> bool:
    """Whatever the letter case, accents and spacing. 4 is not held by 42, 4.5 or 1,004."""
    wanted = fold(expect)
    before = r"(?<!\d)(?<!\d[.,])" if wanted[:1].isdigit() else ""
    after = r"(?!\d|[.,]\d*[1-9]|[.,]000\b)" if wanted[-1:].isdigit() else ""
    return re.search(before + re.escape(wanted) + after, fold(output)) is not None


def _last_line(data: bytes) -> str:
    return data.decode(errors="replace").strip().rpartition("\n")[2].strip()[:200]
