"""A file of weighted items that scores a text out of 100. See docs/rubrics.md."""

import hashlib
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from agentlab.config import first_problem
from agentlab.errors import UserError
from agentlab.figures.terms import terms
from agentlab.figures.text import detect_language, fold
from agentlab.language import Language
from agentlab.resources import read_text
from agentlab.scoring.layouts import with_markdown_tables
from agentlab.scoring.names import Names, words
from agentlab.scoring.statements import Statement, statements
from agentlab.scoring.values import labels, occurrences

_HINT = "Each [[item]] has a name, a weight, and one of: subject and value, pattern, judge."
_QUOTE_CHARS = 160
_VERDICTS = {
    True: "the judge said yes",
    False: "the judge said no",
    None: "no judge answered; a dossier's run asks one",
}


def _listed(value: object) -> object:
    given = value if isinstance(value, list) else [value]
    return [str(one) if type(one) in (int, float) else one for one in given]


def _has_words(text: str) -> str:
    if not words(text):
        raise ValueError("is empty")
    return text


def _regex(pattern: str) -> str:
    try:
        if re.search(pattern, ""):
            raise ValueError("matches any text, even none")
    except re.error as error:
        raise ValueError(f"is no regular expression ({error})") from error
    return pattern


_Text = Annotated[str, AfterValidator(_has_words)]
_Alternatives = Annotated[tuple[_Text, ...], BeforeValidator(_listed)]
_Regex = Annotated[str, AfterValidator(_regex)]


class Item(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: _Text
    weight: float = Field(1, gt=0, allow_inf_nan=False)
    subject: _Alternatives = ()
    value: _Alternatives = ()
    context: _Alternatives = Field((), alias="with")
    pattern: _Regex | None = None
    forbid: bool = False
    unless: _Regex | None = None
    judge: _Text | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if bool(self.subject) != bool(self.value):
            raise ValueError("subject and value go together")
        if sum(map(bool, (self.value, self.pattern, self.judge))) != 1:
            raise ValueError("needs exactly one of value, pattern and judge")
        if self.judge and (self.forbid or self.unless or self.context):
            raise ValueError("a judge's question takes no forbid, unless or with")
        return self


@dataclass(frozen=True)
class Outcome:
    name: str
    weight: float
    passed: bool
    reason: str


@dataclass(frozen=True)
class Score:
    quality: float
    """The share of the weights earned, from 0 to 100."""
    missed: list[str]
    items: list[Outcome] = field(default_factory=list, compare=False)


class Rubric(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    items: tuple[Item, ...] = Field(alias="item", min_length=1)
    subjects: tuple[_Alternatives, ...] = ()

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            content = tomllib.loads(read_text(path))
        except tomllib.TOMLDecodeError as error:
            hint = "Correct that line. Text needs quotes, and a pattern 'single' ones."
            raise UserError(f"{path}: {error}.", hint=hint) from error
        tables = content.get("item")
        if not isinstance(tables, list):
            raise UserError(f"{path} has no [[item]].", hint=_HINT)
        where = ""
        try:
            seen = set()
            for position, table in enumerate(tables, 1):
                name = table.get("name") if isinstance(table, dict) else None
                where = f", item {name or position!r}"
                if Item.model_validate(table).name in seen:
                    raise UserError(f"{path}{where}: this name is taken.", hint="Rename one item.")
                seen.add(name)
            where = ""
            return cls.model_validate(content)
        except ValidationError as error:
            problem = first_problem(error).replace("value error, ", "")
            raise UserError(f"{path}{where}: {problem}.", hint=_HINT) from error

    @property
    def fingerprint(self) -> str:
        """The same for two files that differ only in comments and layout."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    @property
    def judged(self) -> list[Item]:
        """The items whose `judge` question a model must answer."""
        return [item for item in self.items if item.judge]

    def score(self, markdown: str, verdicts: Mapping[str, bool] | None = None) -> Score:
        """`verdicts` holds the judge's answers by item name; an item with none is missed."""
        spellings = self._spellings()
        said = list(statements(with_markdown_tables(markdown), Names(spellings)))
        lang = detect_language(markdown)
        outcomes = []
        for item in self.items:
            if item.judge:
                verdict = (verdicts or {}).get(item.name)
                found, reason = bool(verdict), _VERDICTS[verdict]
            elif item.pattern:
                found, reason = _find_pattern(item, item.pattern, markdown, said)
            else:
                found, reason = _find_value(item, spellings[fold(item.subject[0])], said, lang)
            reason = f"forbidden, and {reason}" if item.forbid else reason
            outcomes.append(Outcome(item.name, item.weight, found != item.forbid, reason))
        missed = [outcome for outcome in outcomes if not outcome.passed]
        lost = sum(outcome.weight for outcome in missed) / sum(item.weight for item in self.items)
        return Score(round(100 * (1 - lost), 6), [outcome.name for outcome in missed], outcomes)

    def _spellings(self) -> dict[str, str]:
        """Each name of a subject, mapped to one of them. Lists that share a name are merged."""
        spellings: dict[str, str] = {}
        for listed in filter(None, (*self.subjects, *(item.subject for item in self.items))):
            names = [fold(name) for name in listed]
            merged = {spellings.get(name) for name in names}
            names += [name for name, subject in spellings.items() if subject in merged]
            spellings |= dict.fromkeys(names, names[0])
        return spellings


def _find_pattern(
    item: Item, pattern: str, markdown: str, said: Sequence[Statement]
) -> tuple[bool, str]:
    for statement in said:
        texts = [_line(statement)]
        if statement.passage.row and not item.forbid:
            # Whichever way round a table is, a cell reads after its subject and its criterion.
            around, cell = labels(statement), statement.passage.text
            texts += [" | ".join([*order, cell]) for order in (around, around[::-1])]
        if any(_matches(pattern, text) for text in texts) and not _exclusion(item, statement):
            return True, f"found in {_quoted(statement)}"
    if not _matches(pattern, markdown):
        return False, "nothing matches the pattern"
    if item.unless or item.context:
        return False, "matched only where `with` or `unless` sets it aside"
    return True, "the pattern matches the text as a whole"


def _find_value(
    item: Item, subject: str, said: Sequence[Statement], lang: Language
) -> tuple[bool, str]:
    """Whether the text gives the value to the subject. If not, what came closest."""
    reason = f"{' or '.join(item.value)} is not stated"
    for statement, value in product(said, item.value):
        for found in occurrences(value.strip(), statement, said, lang):
            if not found.is_about(subject):
                if reason.endswith("is not stated"):
                    reason = f"not given to {item.subject[0]} in {_quoted(statement)}"
            elif exclusion := _exclusion(item, statement):
                reason = f"{exclusion} in {_quoted(statement)}"
            elif found.is_guess and not item.forbid:
                reason = f"only one of several guesses in {_quoted(statement)}"
            else:
                return True, f"found in {_quoted(statement)}"
    return False, reason


def _exclusion(item: Item, statement: Statement) -> str:
    """Why the item's `unless` or `with` sets a statement aside, if it does."""
    passage = statement.passage
    header = passage.headers[passage.column] if passage.row else ""
    if item.unless and _matches(item.unless, f"{header} {_line(statement)}".strip()):
        return "set aside by `unless`"
    if not item.context:
        return ""
    around = " ".join((*passage.headings, *passage.leads, *labels(statement), passage.text))
    if len(passage.headers) > 1:
        around += f" {passage.headers[0]}"
    present = {*terms(around), *words(around)}
    if any(present.issuperset(terms(phrase) or words(phrase)) for phrase in item.context):
        return ""
    return "stated with no word of `with`"


def _quoted(statement: Statement) -> str:
    return f"“{shorten(_line(statement), _QUOTE_CHARS, placeholder='…')}”"


def _line(statement: Statement) -> str:
    return " | ".join(statement.passage.row) or statement.passage.text


def _matches(pattern: str, text: str) -> bool:
    spaced = re.sub("[\u00a0\u202f]", " ", text)
    spellings = (text, spaced, spaced.replace("’", "'"))
    return any(re.search(pattern, one, re.IGNORECASE | re.MULTILINE) for one in spellings)
