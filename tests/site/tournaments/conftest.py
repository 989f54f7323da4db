import pytest


@pytest.fixture(autouse=True)
def with_database(db):
    """Every test here uses it."""
