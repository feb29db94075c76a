"""A folder of documents, as passages that can be searched, read and quoted."""

from typing import TYPE_CHECKING

from agentlab.dossier.corpus.passages import Located, Passage, Place

if TYPE_CHECKING:
    from agentlab.dossier.corpus.library import Corpus

__all__ = ["Corpus", "Located", "Passage", "Place"]


def __getattr__(name: str) -> object:
    # Whoever only wants `terms` does not pay for numpy.
    if name == "Corpus":
        from agentlab.dossier.corpus.library import Corpus

        return Corpus
    raise AttributeError(name)
