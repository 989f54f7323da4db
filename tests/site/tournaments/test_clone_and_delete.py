"""Cloning a tournament, and deleting one that never started."""

from datetime import timedelta

import pytest
from django.utils import timezone

from arena.bots.models import Bot
from arena.common.exceptions import UserError
from arena.common.stale_forms import fingerprint
from arena.games.models import Venue
from arena.tournaments.models import Tournament
from arena.tournaments.services.cancellation import cancel_tournament
from arena.tournaments.services.revisions import new_revision
from arena.tournaments.services.settings import get_settings
from arena.tournaments.services.start import request_start
from tests.site import factories
from tests.site.tournaments.helpers import (
    get_user,
    open_gauntlet,
    open_tournament,
    play_gauntlet,
    start_tournament,
)

API = "/api/v1/tournaments/cup/"


def test_a_clone_has_the_settings_but_not_the_times_people_or_deals(client):
    factories.make_bot("reference", get_user("teacher"))
    original = open_gauntlet(
        opponents=["reference"],
        pass_marks={"reference": 0.4},
        collect_sources=True,
        deadline=timezone.now() + timedelta(days=1),
    )
    request_start(original, original.creator)
    original = play_gauntlet(original)
    original.venue.organisers.add(get_user("successor"))
    client.force_login(get_user("successor"))
    response = client.post(API + "clone/", {"name": "Next term"})
    clone = Tournament.objects.get(slug=response.json()["slug"])
    changes = {"name": "Next term", "deadline": None, "starts_at": None}
    assert get_settings(clone) == get_settings(original) | changes
    assert clone.state == "open" and clone.secret_seed != original.secret_seed
    assert not clone.entries.exists() and not clone.venue.watchers.exists()
    swiss = client.post(API + "clone/", {"format": "swiss"}).json()
    assert (swiss["name"], swiss["opponents"]) == ("Copy of Cup", [])


def test_the_clone_page_is_a_filled_in_form_that_creates_nothing_yet(teacher):
    open_gauntlet(1, pass_marks={"house:steady": 0.4})
    page = teacher.get("/tournaments/cup/manage/clone/").text
    assert 'value="Copy of Cup"' in page and 'value="40"' in page
    assert Tournament.objects.count() == 1


@pytest.mark.parametrize("cancel_first", [False, True])
def test_deleting_leaves_only_the_bots_and_one_notice(teacher, cancel_first):
    tournament = play_gauntlet(open_gauntlet(1))
    if cancel_first:
        cancel_tournament(tournament, tournament.creator)
    assert teacher.delete(API).status_code == 204
    assert not Tournament.objects.exists() and not Venue.objects.exists()
    assert Bot.objects.filter(name="bot1").exists() and get_user("pupil1").notices.count() == 1
    with pytest.raises(UserError, match="has just been deleted"), new_revision(tournament):
        pass


def test_a_tournament_that_has_started_cannot_be_deleted(teacher):
    start_tournament(2)
    assert teacher.delete(API).status_code == 409
    assert "Delete the tournament" not in teacher.get("/tournaments/cup/manage/").text


def test_a_page_from_before_the_last_entry_deletes_nothing(teacher):
    entry = open_tournament(1).entries.get()
    teacher.post("/tournaments/cup/manage/delete/", {"shown": fingerprint([])})
    assert Tournament.objects.exists()
    teacher.post("/tournaments/cup/manage/delete/", {"shown": fingerprint([entry.pk])})
    assert not Tournament.objects.exists()
