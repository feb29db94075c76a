"""A folder of documents, as passages that can be searched, read and quoted."""

from agentlab.dossier.corpus.library import Corpus
from agentlab.dossier.corpus.passages import Located, Passage, Place

__all__ = ["Corpus", "Located", "Passage", "Place"]
