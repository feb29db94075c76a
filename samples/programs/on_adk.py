"""Answer a question about four vendors, on Google ADK as it comes. It knows nothing of agentlab.

One researcher per vendor reads its documents, all at once; a writer then answers from their notes.
`by_hand.py` does the same job on the bare SDK.

    python on_adk.py "Which vendor hosts its data in Belgium?"
"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

from google.adk import Agent, Workflow
from google.adk.runners import InMemoryRunner
from google.adk.workflow import START, node
from pydantic import BaseModel

CORPUS = Path(__file__).parents[1] / "vendors" / "corpus"
VENDORS = ["orvet", "quillac", "serandel", "valmire"]


class Note(BaseModel):
    vendor: str
    finding: str


def read_documents(vendor: str) -> str:
    """Returns all the documents of one vendor."""
    if vendor.lower() not in VENDORS:
        return f"The vendors are {', '.join(VENDORS)}."
    return "\n".join(path.read_text("utf-8") for path in (CORPUS / vendor.lower()).glob("*.md"))


researcher = Agent(
    name="researcher",
    model="gemini-3.5-flash-lite",
    instruction="Read the vendor's documents, and note what bears on the question.",
    tools=[read_documents],
    output_schema=Note,
)
writer = Agent(
    name="writer",
    model="gemini-3.8-flash",
    instruction="Answer the question from the notes, in one sentence.",
)


async def main(question: str) -> None:
    def assign() -> list[str]:
        return [f"Vendor: {vendor}\nQuestion: {question}" for vendor in VENDORS]

    def collect(node_input: list[dict[str, Any]]) -> str:
        return "\n".join([question, *(json.dumps(note, ensure_ascii=False) for note in node_input)])

    steps = (START, assign, node(researcher, parallel_worker=True), collect, writer)
    runner = InMemoryRunner(node=Workflow(name="vendors", edges=[steps]))
    events = await runner.run_debug(question, quiet=True)
    answers = [event.content for event in events if event.author == "writer" and event.content]
    print("".join(part.text or "" for part in answers[-1].parts or ()))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
