"""Experiments on dossiers: the matrix, its statistics and what they allow us to say."""
