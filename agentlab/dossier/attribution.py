"""A quote can be real and still misplaced: under another file's name, or another subject's."""

from collections.abc import Sequence

from agentlab.dossier.binding.names import Names, words
from agentlab.dossier.corpus import Corpus
from agentlab.dossier.schemas import Finding

_PASSAGES_TRIED = 8


def true_file(finding: Finding, corpus: Corpus) -> str | None:
    """The one file that holds the quote, if the quote or that file names the finding's subject.

    Otherwise the mistake may be the quote: a rival's sentence, under the right file's name.
    """
    nearest = {passage.file for passage in corpus.search(finding.quote, _PASSAGES_TRIED)}
    holders = [file for file in nearest if corpus.locate(file, finding.quote)]
    if len(holders) != 1:
        return None
    [file] = holders
    on_subject = _named([finding.subject], finding.quote, file, corpus)
    return file if on_subject or not finding.subject else None


def true_subject(finding: Finding, subjects: Sequence[str], corpus: Corpus) -> str | None:
    """The rival whom the quote or its file names, if nothing near it names the finding's own."""
    named = _named(subjects, finding.quote, finding.file, corpus)
    if finding.subject not in subjects or not named or finding.subject in named:
        return None
    nearest = corpus.search(finding.quote, _PASSAGES_TRIED)
    passage = next((passage for passage in nearest if passage.file == finding.file), None)
    if passage is None:
        return None
    around = f"{finding.file} {corpus.title(finding.file)} {passage.heading} {passage.text}"
    # Documents may shorten a name, so any word of its own will do.
    own = set(words(finding.subject)) - set(words(named[0]))
    return named[0] if own and own.isdisjoint(words(f"{around} {finding.quote}")) else None


def _named(subjects: Sequence[str], quote: str, file: str, corpus: Corpus) -> list[str]:
    names = Names({subject: subject for subject in subjects})
    return [mention.subject for mention in names.find(f"{quote}\n{file}\n{corpus.title(file)}")]
