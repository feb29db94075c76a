"""Checked numbers about LLM agents. The Python interface is `agentlab.api`."""
