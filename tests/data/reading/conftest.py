import pytest

from agentlab.data.execution.choosing import Chooser
from agentlab.data.options import ReadOptions


@pytest.fixture(scope="session")
def system_recipes():
    return Chooser(ReadOptions(), None, need_revenue=True).systems


@pytest.fixture(autouse=True)
def recipes_loaded_once(system_recipes, monkeypatch):
    """Hundreds of tiny files are read here, and finding the plugins would take longer."""
    monkeypatch.setattr(Chooser, "systems", system_recipes)
