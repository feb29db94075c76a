"""A report as data, with no chart drawn and no folder written."""

from agentlab.analyst.report.assembly import build_report
from agentlab.analyst.report.edition import Edition
from agentlab.analyst.report.markdown import markdown_of
from agentlab.data.opening import open_dataset
from agentlab.data.options import ReadOptions
from agentlab.data.targets import read_targets
from agentlab.verify import check_text


def report_on(sales, targets=None, lang="en"):
    with open_dataset([str(sales)], need_revenue=True) as dataset:
        goals = read_targets(targets, dataset) if targets else None
        return build_report(dataset, lang, ReadOptions(), goals)


def checked_report_on(sales, targets=None, lang="en"):
    """The report, once `verify` has disputed none of its figures."""
    with open_dataset([str(sales)], need_revenue=True) as dataset:
        goals = read_targets(targets, dataset) if targets else None
        report = build_report(dataset, lang, ReadOptions(), goals)
        markdown = markdown_of(Edition(report))
        claims = check_text(markdown, dataset)
    lines = markdown.splitlines()
    accused = [(claim.text, lines[claim.line - 1]) for claim in claims if claim.verdict == "wrong"]
    assert not accused, accused
    return report
