"""Keep an API key out of the errors that reach the journal and the terminal."""

import re

from agentlab.errors import UserError


def check_key(key: str, name: str) -> None:
    """An HTTP client would quote such a key in its complaint about the header."""
    if not re.fullmatch(r"[!-~]*", key):
        raise UserError(f"{name} holds a space or an accent.", hint="Copy it again.")


def redacted(message: object, key: str) -> str:
    """One short line, without the key or a URL's password."""
    text = re.sub(r"(?<=://)[^/@\s]+@", "***@", " ".join(str(message).split()))
    # A placeholder such as "x" is no secret, and hiding it would garble the message.
    return (text.replace(key, "***") if len(key) > 5 else text)[:300]
