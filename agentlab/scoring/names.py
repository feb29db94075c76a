"""Where a text names a subject, whatever the case, accents and punctuation of the name."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from agentlab.figures.text import fold

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+[+#]*")
_ARTICLE = re.compile(r"(?i)\b(?:(?:le|la|les|une?|du|des|aux?|s[oa]n?|ses|the|an?|its) |l['’])$")


class Mention(NamedTuple):
    start: int
    end: int
    subject: str
    common: bool
    """A noun, as "the budget", beside a proper name: it takes no value away from that name."""


def words(text: str) -> tuple[str, ...]:
    return tuple(map(fold, _WORD.findall(text)))


class Names:
    def __init__(self, subjects: Mapping[str, str]) -> None:
        """`subjects` maps each spelling to the subject that it names."""
        self._subjects = {words(name): subject for name, subject in subjects.items()}
        self._lengths = sorted({len(name) for name in self._subjects if name}, reverse=True)

    def find(self, text: str) -> list[Mention]:
        """In reading order; where two names overlap, the longer one."""
        found, folded = list(_WORD.finditer(text)), words(text)
        mentions: list[Mention] = []
        for index, word in enumerate(found):
            if mentions and word.start() < mentions[-1].end:
                continue
            names = (folded[index : index + length] for length in self._lengths)
            if name := next((name for name in names if name in self._subjects), None):
                start, end = word.start(), found[index + len(name) - 1].end()
                common = text[start].islower() and bool(_ARTICLE.search(text[:start][-5:]))
                mentions.append(Mention(start, end, self._subjects[name], common))
        if all(mention.common for mention in mentions):
            return [mention._replace(common=False) for mention in mentions]
        return mentions
