"""What the planner, the sub-agents, the writer and the judge must answer.

The prompts explain the fields: a description here would be paid for twice on every call.
"""

from typing import Literal

from pydantic import BaseModel, Field

MAX_TASKS = 24


class Task(BaseModel):
    question: str = Field(min_length=1)
    criteria: list[str] = []
    keywords: str = ""


class Section(BaseModel):
    title: str
    # Binds a model that would leave it empty; `mended` still accepts any list.
    tasks: list[int] = Field(json_schema_extra={"minItems": 1})


class Plan(BaseModel):
    title: str
    language: str
    subjects: list[str] = []
    tasks: list[Task] = Field(min_length=1, max_length=MAX_TASKS)
    sections: list[Section]


class Decision(BaseModel):
    """A person's answer on a plan; `plan` replaces it if they edited it."""

    approved: bool
    plan: Plan | None = None


class Finding(BaseModel):
    subject: str
    criterion: str
    value: str
    claim: str
    file: str
    quote: str
    status: Literal["current", "superseded", "disputed"] = "current"


class Research(BaseModel):
    findings: list[Finding]
    unanswered: list[str] = []


class SectionText(BaseModel):
    section: int
    text: str


class Draft(BaseModel):
    sections: list[SectionText]


class Verdict(BaseModel):
    item: int
    yes: bool


class Verdicts(BaseModel):
    verdicts: list[Verdict]
