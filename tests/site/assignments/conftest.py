import pytest

from arena.tournaments.services import store
from tests.site.html_forms import FormClient
from tests.site.tournaments.helpers import get_user, open_tournament


@pytest.fixture
def teacher(db):
    """A browser that is signed in as the organiser of the helpers' tournaments."""
    return FormClient(get_user("teacher"))


@pytest.fixture
def course(db):
    """A private tournament at /tournaments/course/ that collects sources, with no entries."""
    options = {"public": False, "open_entry": False, "collect_sources": True}
    tournament = open_tournament(0, "Course", format="round-robin", **options)
    store.save(tournament, slug="course")
    return tournament
