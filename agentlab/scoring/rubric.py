"""A file of weighted items that scores a dossier out of 100. See docs/rubrics.md."""

import hashlib
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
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

from agentlab.config import Language, first_problem
from agentlab.errors import UserError
from agentlab.figures.terms import terms
from agentlab.figures.text import detect_language, fold
from agentlab.resources import read_text
from agentlab.scoring.amounts import amounts, figures, in_words, readings
from agentlab.scoring.names import Names, words
from agentlab.scoring.statements import Binding, Statement, statements

_HINT = "Each [[item]] has a name, a weight, and one of: subject and value, pattern, judge."
_NEGATED = re.compile(
    r"(?:\b(?:pas|non|ni|aucune?|sans|jamais|not?|nor|never|without)|n't)\b(?: ?[\w'-]+){0,4}$"
)
_TICKED = re.compile(r"(?:oui|yes)\b|[✓✔✅]")
_DENIED = re.compile(r"\W*(?:non|no|aucune?|none|absente?)\b")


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
class Score:
    quality: float
    """The share of the weights earned, from 0 to 100."""
    missed: list[str]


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

    def score(self, markdown: str, verdicts: Mapping[str, bool]) -> Score:
        """`verdicts` holds the judge's answers by item name; an item with none is missed."""
        spellings = self._spellings()
        said = list(statements(markdown, Names(spellings)))
        lang = detect_language(markdown)

        def is_met(item: Item) -> bool:
            if item.judge:
                return verdicts.get(item.name, False)
            relevant = [statement for statement in said if _applies(item, statement)]
            if item.pattern:
                texts = [_line(statement) for statement in relevant]
                texts += [] if item.unless or item.context else [markdown]
                return any(_matches(item.pattern, text) for text in texts) != item.forbid
            subject = spellings[fold(item.subject[0])]
            return item.forbid != any(
                _states(subject, value, statement, lang)
                for statement in relevant
                for value in item.value
            )

        missed = [item for item in self.items if not is_met(item)]
        lost = sum(item.weight for item in missed) / sum(item.weight for item in self.items)
        return Score(round(100 * (1 - lost), 6), [item.name for item in missed])

    def _spellings(self) -> dict[str, str]:
        """Each name of a subject, mapped to one of them. Lists that share a name are merged."""
        spellings: dict[str, str] = {}
        for listed in filter(None, (*self.subjects, *(item.subject for item in self.items))):
            names = [fold(name) for name in listed]
            merged = {spellings.get(name) for name in names}
            names += [name for name, subject in spellings.items() if subject in merged]
            spellings |= dict.fromkeys(names, names[0])
        return spellings


def _applies(item: Item, statement: Statement) -> bool:
    passage = statement.passage
    header = passage.headers[passage.column] if passage.row else ""
    if item.unless and _matches(item.unless, f"{header} {_line(statement)}".strip()):
        return False
    if not item.context:
        return True
    around = " ".join((*passage.headings, *passage.leads, header, *passage.row[:1], passage.text))
    present = {*terms(around), *words(around)}
    return any(present.issuperset(terms(phrase) or words(phrase)) for phrase in item.context)


def _line(statement: Statement) -> str:
    return " | ".join(statement.passage.row) or statement.passage.text


def _matches(pattern: str, text: str) -> bool:
    spaced = re.sub("[\u00a0\u202f]", " ", text)
    spellings = (text, spaced, spaced.replace("’", "'"))
    return any(re.search(pattern, one, re.IGNORECASE | re.MULTILINE) for one in spellings)


def _states(subject: str, value: str, statement: Statement, lang: Language) -> bool:
    return any(
        subject in statement.nouns
        # A heading that names several subjects gives a value to none of them.
        or (subject in binding.subjects and (binding.stated or len(binding.subjects) == 1))
        for binding in _bindings(value.strip(), statement, lang)
    )


def _bindings(value: str, statement: Statement, lang: Language) -> Iterator[Binding]:
    """Whom each occurrence of a value in a statement is given to."""
    passage = statement.passage
    text = passage.text
    if [amount.start for amount in amounts(value, lang)] == [0] and figures(value, lang):
        wanted = readings(value)
        found = sorted([*amounts(text, lang), *in_words(text)], key=lambda amount: amount.start)
        for amount in found:
            if any(map(amount.equals, wanted)):
                yield statement.bind(amount.span, amount.alike(found))
        return
    phrase = Names({value: value})
    for start, end, *_ in phrase.find(text):
        if not _NEGATED.search(fold(text[:start])) and not _DENIED.match(fold(text[end:])):
            yield statement.bind((start, end))
    if passage.row and _TICKED.match(fold(text)):
        labels = (passage.headers[passage.column], passage.row[0])
        yield from (statement.topic for label in labels if phrase.find(label))
