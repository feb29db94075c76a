"""The dossier and the analyst as conversations, for `adk web`, `adk run` and your own agents."""
