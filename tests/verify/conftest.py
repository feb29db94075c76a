from pathlib import Path

import pytest

from agentlab.data.opening import open_dataset

DATA = Path(__file__).parent / "data"


@pytest.fixture(scope="module")
def audio():
    """Two years of monthly sales, by region and category."""
    with open_dataset([str(DATA / "claims.csv")]) as dataset:
        yield dataset


@pytest.fixture(scope="module")
def shop():
    """Single sales, with customers, profit and columns that are no sales at all."""
    with open_dataset([str(DATA / "shop.csv")]) as dataset:
        yield dataset
