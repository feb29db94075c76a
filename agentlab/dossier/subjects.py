"""Where a text names the subjects of a plan."""

from collections.abc import Sequence
from functools import lru_cache

from agentlab.figures.terms import terms
from agentlab.scoring.names import Mention, Names, words


def mentions(text: str, subjects: Sequence[str]) -> list[Mention]:
    return _names(tuple(subjects)).find(text) if subjects else []


def named_in(text: str, subjects: Sequence[str]) -> list[str]:
    """Each once, in reading order."""
    return list(dict.fromkeys(mention.subject for mention in mentions(text, subjects)))


@lru_cache(maxsize=256)
def _names(subjects: tuple[str, ...]) -> Names:
    """A proper name also goes by its first word, if no other subject has it: Acme Cloud is Acme."""
    spellings = {subject: subject for subject in subjects}
    for subject in subjects:
        first, *others = subject.split()
        sharing = [name for name in subjects if {*words(first)} & {*words(name)}]
        is_proper = others and first[0].isupper() and others[0][0].isupper()
        if is_proper and terms(first) and len(sharing) == 1:
            spellings.setdefault(first, subject)
    return Names(spellings)
