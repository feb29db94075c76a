"""Answer a question about four vendors, on the bare Gemini SDK. It knows nothing of agentlab.

One researcher per vendor reads its documents, all at once; a writer then answers from their notes.
`on_adk.py` does the same job on Google ADK.

    python by_hand.py "Which vendor hosts its data in Belgium?"
"""

import asyncio
import sys
from pathlib import Path

from google import genai
from google.genai import types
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


async def research(client: genai.Client, question: str, vendor: str) -> str:
    reply = await client.aio.models.generate_content(
        model="gemini-3.5-flash-lite",
        contents=f"Vendor: {vendor}\nQuestion: {question}",
        config=types.GenerateContentConfig(
            system_instruction="Read the vendor's documents, and note what bears on the question.",
            tools=[read_documents],
            response_mime_type="application/json",
            response_schema=Note,
        ),
    )
    return Note.model_validate_json(reply.text or "").model_dump_json()


async def main(question: str) -> None:
    client = genai.Client()
    notes = await asyncio.gather(*(research(client, question, vendor) for vendor in VENDORS))
    reply = await client.aio.models.generate_content(
        model="gemini-3.8-flash",
        contents="\n".join([question, *notes]),
        config=types.GenerateContentConfig(
            system_instruction="Answer the question from the notes, in one sentence."
        ),
    )
    print(reply.text)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
