"""The four sections, put together from what code wrote and what a model may have added."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from agentlab.analyst.report import overview, trends
from agentlab.analyst.report.advice import recommendations
from agentlab.analyst.report.charts import Chart, charts_of
from agentlab.analyst.report.column_names import column_names
from agentlab.analyst.report.facts import Facts, facts_of
from agentlab.analyst.report.wording import Wording, bullets, fenced
from agentlab.analyst.sales import Sales
from agentlab.config import Language
from agentlab.figures.escaping import escape

SECTIONS = ("key_figures", "trends", "charts", "recommendations")
_ITEM = re.compile(r"^(?:\W{0,2}\d+[.)]|[-*+] |#)", re.MULTILINE)
_NOTES = re.compile(r"^(`{3,})notes\n(.*?)\n\1$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    markdown: str
    by_model: bool = False
    checked: bool = True
    """False for text that asserts nothing of the sales, such as the user's question."""


@dataclass(frozen=True)
class Commentary:
    """A model's text for each section. Where one is empty, code's own stands."""

    answer: str = ""
    key_figures: str = ""
    trends: str = ""
    charts: str = ""
    recommendations: str = ""

    def sections(self) -> dict[str, str]:
        return {name: text for name, text in asdict(self).items() if text}

    def as_markdown(self, words: Wording) -> str:
        return "\n\n".join(f"## {words(name)}\n\n{text}" for name, text in self.sections().items())


@dataclass(frozen=True)
class Draft:
    """The total, the leaders, the tables and the limits come from code, whoever comments."""

    sales: Sales
    facts: Facts
    words: Wording
    charts: Sequence[Chart]
    question: str | None

    @classmethod
    def of(
        cls, sales: Sales, lang: Language, question: str | None = None, measure: str | None = None
    ) -> "Draft":
        """`measure` is the name to give the figures when they are not revenue."""
        facts = facts_of(sales)
        cells = [facts.total, *facts.months.values()]
        cells += [cell for breakdown in facts.breakdowns for cell in breakdown.top.values()]
        decimals = 2 if any(cell.amount % 1 for cell in cells) else 0
        columns = column_names([dimension.name for dimension in sales.dimensions], lang)
        words = Wording(lang, sales.reading.currency, decimals, measure, columns)
        return cls(sales, facts, words, charts_of(facts, words), question)

    def opening(self, notices: Sequence[str]) -> list[Block]:
        scope = overview.scope(self.facts, self.words)
        notices = [*notices, *overview.warnings(self.facts, self.words)]
        lines = [f"# {self.words('title')}", scope, *(f"> {notice}" for notice in notices)]
        return [Block(line) for line in lines]

    def body(self, said: Commentary, model_charts: Sequence[str] = ()) -> list[Block]:
        if not self.question:
            return self.sections(said, model_charts)
        question = Block(self.words("question", question=self.question), checked=False)
        answer = _either(said.answer, self.words("no_answer"))
        return [question, answer, *self.sections(said, model_charts)]

    def sections(self, said: Commentary, model_charts: Sequence[str] = ()) -> list[Block]:
        facts, words = self.facts, self.words
        images = [f"![{escape(chart.title)}]({chart.file})" for chart in self.charts]
        caption = words("chart_by_model")
        images += [f"*{caption}*\n\n![{caption}]({file})" for file in model_charts]
        sections: list[list[Block | str]] = [
            [
                bullets(overview.key_figures(facts, words)),
                _either(said.key_figures, ""),
                *(overview.breakdown_table(each, facts, words) for each in facts.breakdowns),
            ],
            [
                _either(said.trends, bullets(trends.findings(facts, words))),
                " ".join(trends.limits(facts, words)),
                *trends.tables(facts, words),
            ],
            [*images, _either(said.charts, "")],
            self._advice(said.recommendations),
        ]
        parts: list[Block | str] = []
        for number, (name, section) in enumerate(zip(SECTIONS, sections, strict=True), start=1):
            parts += [f"## {number}. {words(name)}", *section]
        blocks = (Block(part) if isinstance(part, str) else part for part in parts)
        return [block for block in blocks if block.markdown]

    def _advice(self, by_model: str) -> list[Block | str]:
        """Code makes up the number, if the model gave fewer than three."""
        given = max(len(_ITEM.findall(by_model)), len(by_model.split("\n\n"))) if by_model else 0
        rest = recommendations(self.facts, self.words)[given:]
        numbered = "\n".join(f"{number}. {text}" for number, text in enumerate(rest, given + 1))
        return [_either(by_model, ""), numbered, self.words("advice_limit") if by_model else ""]

    def reading(self) -> list[Block]:
        parts = [
            "---",
            f"### {self.words('reading')}",
            # Fenced, or `verify` would take counts of rows for claims about sales.
            fenced(overview.how_read(self.facts, self.words), "notes"),
        ]
        return [Block(part, checked=False) for part in parts]


def markdown_of(blocks: Sequence[Block]) -> str:
    return "".join(f"{block.markdown}\n\n" for block in blocks).removesuffix("\n")


def for_display(markdown: str) -> str:
    """The reading notes as a list, for the page and the terminal."""
    return _NOTES.sub(lambda notes: bullets(map(escape, notes[2].split("\n"))), markdown, count=1)


def _either(by_model: str, by_code: str) -> Block:
    return Block(by_model or by_code, by_model=bool(by_model))
