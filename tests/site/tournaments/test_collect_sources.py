"""Nobody's source code is collected unless they were told so before they entered."""

import pytest

from arena.common.exceptions import UserError
from arena.common.stale_forms import fingerprint
from arena.tournaments.models import Tournament
from arena.tournaments.services.entries import enter_bot
from arena.tournaments.services.invitations import get_invitation_path
from arena.tournaments.services.settings import change_settings
from tests.site import factories
from tests.site.tournaments.helpers import get_user, open_tournament


def set_collection(client, value):
    return client.patch("/api/v1/tournaments/cup/", {"collect_sources": value}, "application/json")


def test_it_can_be_turned_on_while_only_house_bots_have_entered(teacher):
    tournament = open_tournament(0)
    enter_bot(tournament, tournament.creator, factories.make_bot("house:random"))
    assert set_collection(teacher, True).json()["collect_sources"] is True


def test_after_an_entry_it_can_be_turned_off_but_not_on(teacher):
    open_tournament(1, collect_sources=True)
    assert set_collection(teacher, True).status_code == 200
    assert set_collection(teacher, False).json()["collect_sources"] is False
    refused = set_collection(teacher, True)
    assert refused.status_code == 400 and "were entered without" in refused.text
    assert not Tournament.objects.get().collect_sources


@pytest.mark.parametrize("collects", [True, False])
def test_entrants_are_told(client, collects):
    tournament = open_tournament(1, collect_sources=collects)
    client.force_login(get_user("pupil1"))
    pages = ["/tournaments/cup/enter/", "/tournaments/cup/entrants/bot1/"]
    for url in [get_invitation_path(tournament), *pages]:
        assert ("collects source code" in client.get(url).text) == collects


def test_a_page_from_before_it_was_turned_on_enters_nothing(client):
    tournament = open_tournament(0, collect_sources=True)
    client.force_login(get_user("pupil"))
    factories.make_bot("mine", get_user("pupil"))
    page = client.post("/tournaments/cup/enter/", {"bot": "mine", "shown": fingerprint(False)})
    assert "has just begun to collect" in page.text and not tournament.entries.exists()
    client.post("/tournaments/cup/enter/", {"bot": "mine", "shown": fingerprint(True)})
    assert tournament.entries.exists()


def test_an_entry_that_is_overtaken_by_the_change_is_refused():
    as_read = open_tournament(0)
    change_settings(Tournament.objects.get(), as_read.creator, {"collect_sources": True})
    with pytest.raises(UserError, match="has just begun to collect"):
        enter_bot(as_read, get_user("pupil"), factories.make_bot("mine", get_user("pupil")))
