import pytest

from tests.services import Postgres, Redis


@pytest.mark.parametrize("kind", [Postgres, Redis])
def test_a_private_service_answers_until_it_stops_and_leaves_no_files(kind):
    with kind() as service:
        assert service.answers()
    assert not service.answers()
    assert not service.folder.exists()
