"""What came of asking a model, and the account of its work."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from agentlab.analyst.agent.checking import Checks
from agentlab.analyst.agent.printed import is_grounded
from agentlab.analyst.agent.prose import Prose
from agentlab.analyst.agent.query_tool import QueryTool, Shown
from agentlab.analyst.agent.wording import phrase
from agentlab.data.facts import Fact
from agentlab.data.query.wording import describe
from agentlab.figures.escaping import escape, printable
from agentlab.language import Language
from agentlab.runs.events import Execution

_MOST_LINES_QUOTED = 40
_MOST_CHARACTERS_A_LINE = 300
_MOST_NAMES_EXPLAINED = 40


@dataclass(frozen=True)
class Contribution:
    """With a `failure` it has no text."""

    model: str
    simulated: bool
    account: str
    """Markdown: what the model could see, what it asked for, and the code that it ran."""
    failure: str | None = None
    answer: Prose | None = None
    queries: Sequence[str] = ()
    """A plain sentence for each query behind the answer."""
    cautions: Sequence[str] = ()
    """The signs that the answer is not to the question."""
    summary: Prose | None = None
    trends: Sequence[Prose] = ()
    recommendations: Sequence[Prose] = ()
    notes: Sequence[Fact] = ()
    """The facts cited, in the order of their marks."""
    checks: Checks = field(default_factory=Checks)
    charts: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def answer_remarks(self) -> list[str]:
        """The plain sentences that go under the answer."""
        return [*self.queries, *self.cautions]

    @property
    def footnotes(self) -> str:
        """The Markdown notes that the marks of each `Prose.markdown` lead to."""
        notes = enumerate(self.notes, start=1)
        return "\n".join(f"[^{number}]: {escape(fact.label)}" for number, fact in notes)


def sharing_notice(shared: Sequence[str], lang: Language) -> str | None:
    return phrase("shared", lang, columns=", ".join(shared)) if shared else None


def account_of(
    model: str,
    tool: QueryTool,
    asked: Sequence[Shown],
    executions: Sequence[Execution],
    failure: str | None,
) -> Iterator[str]:
    lang = tool.book.lang
    sentences = [
        phrase("model", lang, model=model),
        phrase("nothing_shared", lang),
        sharing_notice(sorted(tool.dataset.shared), lang),
    ]
    yield escape(" ".join(filter(None, sentences)))
    if failure:
        yield from (phrase("failure", lang), _excerpt(failure))
    if asked:
        yield phrase("queries", lang)
        queries = dict.fromkeys(describe(shown.result.query, lang) for shown in asked)
        yield "\n".join(f"- {escape(query)}" for query in queries)
    for execution in executions:
        ran = "code_grounded" if is_grounded(execution, tool.shown) else "code_ungrounded"
        yield phrase(ran if execution.ok else "code_failed", lang)
        yield _excerpt(execution.code, "python")
        if execution.output.strip():
            yield _excerpt(execution.output)
    names = list(tool.stand_ins.names.items())[:_MOST_NAMES_EXPLAINED]
    if executions and names:
        legend = " ; ".join(f"{name} = {meaning.text}" for meaning, name in names)
        yield escape(phrase("legend", lang, names=legend))


def _excerpt(text: str, language: str = "text") -> str:
    """The start and the end of a long text, which the journal has whole."""
    lines = [line[:_MOST_CHARACTERS_A_LINE] for line in text.strip("\n").splitlines()]
    if len(lines) > _MOST_LINES_QUOTED:
        lines[_MOST_LINES_QUOTED // 2 : -_MOST_LINES_QUOTED // 2] = ["[…] journal.jsonl"]
    quoted = printable("\n".join(lines))
    fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", quoted)])))
    return f"{fence}{language}\n{quoted}\n{fence}"
