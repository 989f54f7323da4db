import pytest

from tests.site.factories import make_user


@pytest.fixture
def ada(db):
    return make_user("ada")
