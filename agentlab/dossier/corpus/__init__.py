"""A folder of documents, as numbered sentences and rows that can be searched and cited."""

from agentlab.dossier.corpus.excerpts import Cell, Excerpt, Passage, Place
from agentlab.dossier.corpus.library import Corpus
from agentlab.dossier.corpus.passages import Located

__all__ = ["Cell", "Corpus", "Excerpt", "Located", "Passage", "Place"]
