"""The bundled plugins. They use the public hooks, exactly as another package would."""

from agentlab_plugins.executors import agentlab_executors
from agentlab_plugins.orchestrators import agentlab_orchestrators
from agentlab_plugins.providers import agentlab_providers
from agentlab_plugins.recipes import agentlab_recipes
from agentlab_plugins.workloads import agentlab_workloads

__all__ = [
    "agentlab_executors",
    "agentlab_orchestrators",
    "agentlab_providers",
    "agentlab_recipes",
    "agentlab_workloads",
]
