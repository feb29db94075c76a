"""Check the figures of any Markdown report against a data file."""

from dataclasses import dataclass
from pathlib import Path

from agentlab.analyst.claims import Claim, Verdict, check_report
from agentlab.analyst.reading import ReadOptions, read_sales
from agentlab.analyst.sales import Reading
from agentlab.errors import ExitCode, UserError
from agentlab.resources import read_text

MOST_BYTES = 5_000_000
_NOT_MARKDOWN = {".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".gz", ".pdf", ".docx", ".html"}


@dataclass(frozen=True)
class Verification:
    report: Path
    reading: Reading
    claims: tuple[Claim, ...]

    def count(self, verdict: Verdict) -> int:
        return sum(claim.verdict == verdict for claim in self.claims)

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.CHECK_FAILED if self.count("wrong") else ExitCode.DONE


def verify(
    report: str | Path, data: str | Path, *, reading: ReadOptions | None = None
) -> Verification:
    """`data` is anything that `analyse` reads. No model is called and no file is written."""
    path = Path(report)
    markdown = _read_report(path)
    sales = read_sales(str(data), reading or ReadOptions())
    return Verification(path, sales.reading, tuple(check_report(markdown, sales)))


def _read_report(path: Path) -> str:
    if path.suffix.lower() in _NOT_MARKDOWN:
        raise UserError(
            f"{path} is not a Markdown report.",
            hint="Give the report first, as Markdown or plain text: agentlab verify REPORT DATA.",
        )
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise UserError(
            f"{path} is over {MOST_BYTES // 10**6} MB, the limit for a report.",
            hint="Verify it in parts.",
        )
    markdown = read_text(path)
    if not markdown.strip():
        raise UserError(f"{path} is empty.", hint="Give a Markdown report that has some text.")
    return markdown
