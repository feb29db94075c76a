import pytest

from tests.questions.shop import shop_rows


@pytest.fixture
def shop(isolated):
    """The rows of `shop.csv`, for pandas to work the right answers out."""
    rows = shop_rows()
    rows.to_csv("shop.csv", index=False)
    return rows
