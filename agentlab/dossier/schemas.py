"""What the planner, the sub-agents, the writer and the judge must answer.

The prompts explain the fields: a description here would be paid for twice on every call.
"""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

MAX_TASKS = 24

Standing = Literal["current", "superseded", "disputed"]


class Task(BaseModel):
    question: str = Field(min_length=1)
    criteria: list[str] = []
    keywords: str = ""


class Section(BaseModel):
    title: str
    # Binds a model that would leave it empty; `repaired` still accepts any list.
    tasks: list[int] = Field(json_schema_extra={"minItems": 1})


def _few_enough(tasks: list[Task]) -> list[Task]:
    """As `maxItems` in a request's schema, this bound has made Gemini answer a bare 400."""
    if len(tasks) > MAX_TASKS:
        raise ValueError(f"should have at most {MAX_TASKS} items")
    return tasks


class Plan(BaseModel):
    title: str
    language: str
    subjects: list[str] = []
    tasks: Annotated[list[Task], Field(min_length=1), AfterValidator(_few_enough)]
    sections: list[Section]


class Decision(BaseModel):
    """A person's answer on a plan; `plan` replaces it if they edited it."""

    approved: bool
    plan: Plan | None = None


class Finding(BaseModel):
    # A model must give `ids`, but the findings in a journal of format 1 have none.
    model_config = ConfigDict(
        json_schema_extra={"required": ["subject", "criterion", "ids", "value"]}
    )

    subject: str
    criterion: str
    ids: list[str] = []
    value: str
    status: Standing = "current"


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
