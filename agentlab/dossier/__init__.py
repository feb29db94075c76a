"""A sourced dossier from a request and a corpus."""
