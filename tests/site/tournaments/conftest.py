import pytest

from tests.site.tournaments.helpers import get_user


@pytest.fixture(autouse=True)
def use_database(db):
    pass


@pytest.fixture
def teacher(client):
    """A client that is signed in as the organiser of the helpers' tournaments."""
    client.force_login(get_user("teacher"))
    return client
