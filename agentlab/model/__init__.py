"""The one road to a model: agents, providers and the gateway between them."""
