import pytest

from tests.site.tables.helpers import make_house_bots


@pytest.fixture
def house_bots(db):
    make_house_bots()
