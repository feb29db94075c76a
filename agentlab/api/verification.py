"""Check the figures of any Markdown report against a data file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agentlab.data.dataset import Reading
from agentlab.data.opening import open_dataset
from agentlab.data.options import ReadOptions
from agentlab.errors import ExitCode, UserError
from agentlab.resources import read_text
from agentlab.verify import Claim, Verdict, check_report

MOST_BYTES = 5_000_000
_NOT_MARKDOWN = {".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".gz", ".pdf", ".docx", ".html"}


@dataclass(frozen=True)
class Verification:
    report: Path
    reading: Reading
    claims: tuple[Claim, ...]
    other_reading: str | None
    """How the author seems to have read the data, if most figures fit it better that way."""

    def count(self, verdict: Verdict) -> int:
        return sum(claim.verdict == verdict for claim in self.claims)

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.CHECK_FAILED if self.count("wrong") else ExitCode.DONE


def verify(
    report: str | Path,
    data: str | Path | Sequence[str | Path],
    *,
    reading: ReadOptions | None = None,
) -> Verification:
    """`data` is anything that `analyse` reads, or a report's folder. No model is called."""
    path = Path(report)
    markdown = _read_report(path)
    sources = [data] if isinstance(data, str | Path) else data
    with open_dataset([str(source) for source in sources], reading or ReadOptions()) as dataset:
        check = check_report(markdown, dataset)
        return Verification(path, dataset.reading, check.claims, check.other_reading)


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
