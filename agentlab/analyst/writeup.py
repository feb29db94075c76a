"""The finished report: the draft, what a model contributed, and the account of both."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from agentlab.analyst.agent.evidence import computed_figures, is_among, ran_on
from agentlab.analyst.agent.table import Table
from agentlab.analyst.report.document import Block, Commentary, Draft
from agentlab.analyst.report.wording import Wording, bullets, fenced
from agentlab.analyst.review import Checks, reviewed
from agentlab.analyst.sales import DAY, MONTH
from agentlab.figures.numbers import find_numbers
from agentlab.runs.events import Execution

_MOST_LINES_QUOTED = 40
_MOST_CHARACTERS_A_LINE = 300


@dataclass(frozen=True)
class Contribution:
    """What came of asking a model. With a `failure` it has no commentary."""

    model: str
    simulated: bool
    table: Table
    executions: Sequence[Execution]
    commentary: Commentary = field(default_factory=Commentary)
    charts: Mapping[str, bytes] = field(default_factory=dict)
    failure: str | None = None


def write_up(draft: Draft, contribution: Contribution | None) -> tuple[str, Checks]:
    words = draft.words
    computed: set[Decimal] = set()
    if contribution is None:
        blocks = [*draft.opening([words("by_code")]), *draft.body(Commentary()), *draft.reading()]
    else:
        notices = [words("simulated")] * contribution.simulated
        notices.append(words("by_code_instead" if contribution.failure else "by_model"))
        blocks = [
            *draft.opening(notices),
            *draft.body(contribution.commentary, list(contribution.charts)),
            *draft.reading(),
            *(Block(part, checked=False) for part in _account(contribution, draft)),
        ]
        computed = computed_figures(contribution.table, contribution.executions)

    def was_computed(figure: str) -> bool:
        return any(is_among(number, computed) for number in find_numbers(figure, words.lang))

    return reviewed(blocks, draft, was_computed)


def _account(contribution: Contribution, draft: Draft) -> Iterator[str]:
    words, table = draft.words, contribution.table
    yield f"### {words('model_work')}"
    yield bullets([words("model_name", model=contribution.model), *_detail_sent(table, draft)])
    if contribution.failure:
        yield from (words("model_failure"), _excerpt(contribution.failure))
    for execution in contribution.executions:
        grounded = "execution_grounded" if ran_on(table, execution) else "execution_ungrounded"
        yield words(grounded if execution.ok else "execution_failed")
        yield _excerpt(execution.code, "python")
        if execution.output.strip():
            yield from (words("execution_output"), _excerpt(execution.output))
        else:
            yield words("execution_silent")


def _detail_sent(table: Table, draft: Draft) -> Iterator[str]:
    facts, dimensions = draft.facts, draft.sales.dimensions
    available = [MONTH] * bool(facts.months) + [DAY] * bool(facts.days)
    available += [dimension.name for dimension in dimensions]
    columns = {
        "table_sent": list(table.columns),
        "table_dropped": [column for column in available if column not in table.columns],
        "table_grouped": [column for column, named in table.columns.items() if named],
        "stand_ins": [dimension.name for dimension in dimensions if dimension.personal],
    }
    for phrase, names in columns.items():
        if names:
            yield draft.words(phrase, columns=_listed(names, draft.words))


def _listed(columns: list[str], words: Wording) -> str:
    periods = {MONTH: words.plain("month").lower(), DAY: words.plain("day").lower()}
    return words.enumeration(periods.get(column) or words.column(column) for column in columns)


def _excerpt(text: str, language: str = "text") -> str:
    """The start and the end of a long text, which the journal has whole."""
    lines = [line[:_MOST_CHARACTERS_A_LINE] for line in text.strip("\n").splitlines()]
    if len(lines) > _MOST_LINES_QUOTED:
        lines[_MOST_LINES_QUOTED // 2 : -_MOST_LINES_QUOTED // 2] = ["[…] journal.jsonl"]
    return fenced(lines, language)
