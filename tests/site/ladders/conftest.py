import pytest

from tests.site.ladders.season import open_arena


@pytest.fixture
def ladder(db):
    return open_arena()
