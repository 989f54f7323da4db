import pytest

from tests.site import factories


@pytest.fixture
def bots():
    return factories.make_bot("north"), factories.make_bot("east")
