"""Start `adk web agents` or `adk run agents/analyst` in the folder that holds the exports."""

from agentlab_plugins.adk_apps.analyst import analyst_agent

root_agent = analyst_agent()
