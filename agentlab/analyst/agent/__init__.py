"""The model's part: it asks queries and points at facts, and code writes every figure."""

from agentlab.analyst.agent.briefing import PROMPTS, Brief
from agentlab.analyst.agent.checking import Checks
from agentlab.analyst.agent.consultation import Consultation
from agentlab.analyst.agent.contribution import Contribution, sharing_notice
from agentlab.analyst.agent.prose import Prose

__all__ = ["PROMPTS", "Brief", "Checks", "Consultation", "Contribution", "Prose", "sharing_notice"]
