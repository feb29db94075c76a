"""What an orchestrator must do for one agent."""

from typing import Protocol

from agentlab.model.agent import Agent, Answer
from agentlab.model.gateway import Gateway


class AgentRunner(Protocol):
    async def run_agent(self, agent: Agent, gateway: Gateway) -> Answer:
        """Call the model through the gateway, and its tools, until it answers."""
