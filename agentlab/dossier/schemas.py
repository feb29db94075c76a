"""What the planner, the sub-agents and the writer must answer."""

from pydantic import BaseModel


class Finding(BaseModel):
    """One fact about one subject, with the words of the document that states it."""

    subject: str
    criterion: str
    value: str
    claim: str
    file: str
    quote: str
