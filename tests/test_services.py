import pytest

from tests.services import Postgres, Redis


@pytest.mark.parametrize("kind", [pytest.param(Postgres, marks=pytest.mark.postgres), Redis])
def test_a_private_service_answers_until_it_stops_and_leaves_no_files(kind):
    with kind() as service:
        assert service.is_up()
    assert not service.is_up()
    assert not service.folder.exists()
