import pytest

from tests.site.factories import make_user


@pytest.fixture
def ada(client, db):
    client.force_login(user := make_user("ada"))
    return user
