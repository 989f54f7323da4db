import pytest

from tests.site.world import make_user


@pytest.fixture
def ada(db):
    return make_user("ada")
