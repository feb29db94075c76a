"""An e-mail: who wrote it and when, then its body, whose lines are counted once decoded."""

import email
import email.policy
from pathlib import Path

from agentlab.dossier.corpus.blocks import Document, Unreadable
from agentlab.dossier.corpus.draft import Draft
from agentlab.dossier.corpus.readers.html import write_html
from agentlab.dossier.corpus.readers.plain import write_text


def read(path: Path) -> Document:
    data = path.read_bytes()
    try:
        message = email.message_from_bytes(data, policy=email.policy.default)
        # HTML keeps the tables and struck text that its plain twin flattens.
        body = message.get_body(("html", "plain"))
        if body is not None and body.get_content_charset() is None:
            body.set_param("charset", "utf-8")
        text = "" if body is None else body.get_content().replace("\r\n", "\n")
        subject, sender, date = (_header(message[name]) for name in ("subject", "from", "date"))
    except Exception as error:  # the parser of headers lets many kinds of error through
        raise Unreadable("damaged e-mail") from error
    draft = Draft()
    draft.paragraph(", ".join(filter(None, (sender, date))), 1, level=1)
    if body is not None and body.get_content_subtype() == "html":
        write_html(draft, text)
    else:
        write_text(draft, text, is_markdown=False)
    return Document(draft.blocks, "line", subject)


def _header(value: object) -> str:
    return str(value or "").encode(errors="replace").decode()
