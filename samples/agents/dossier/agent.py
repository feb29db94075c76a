"""Start `adk web agents` or `adk run agents/dossier` in the folder that holds agentlab.toml."""

from agentlab_plugins.adk_apps.dossier import dossier_agent

# For your own documents, pass corpus="FOLDER" instead.
root_agent = dossier_agent(case="vendors", approve=True)
