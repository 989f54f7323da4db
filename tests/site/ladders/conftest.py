import pytest

from tests.site.ladders.ladder_helpers import open_ladder


@pytest.fixture
def ladder(db):
    return open_ladder()
