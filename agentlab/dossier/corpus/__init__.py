"""A folder of documents, as numbered sentences and rows that can be searched and cited."""

from agentlab.dossier.corpus.excerpts import Cell, Excerpt, Located, Passage, Place
from agentlab.dossier.corpus.library import Corpus

__all__ = ["Cell", "Corpus", "Excerpt", "Located", "Passage", "Place"]
