"""Seeding and starting a tournament."""

from datetime import timedelta

import pytest
from django.utils import timezone

from arena.accounts.models import Notice
from arena.common.exceptions import UserError
from arena.ladders.models import Ladder
from arena.ladders.tasks import prepare_ladders
from arena.tournaments.models import Tournament
from arena.tournaments.services.entries import enter_bot
from arena.tournaments.services.seeding import set_manual_seeding
from arena.tournaments.services.settings import change_settings
from arena.tournaments.services.start import request_start
from tests.site import factories
from tests.site.tournaments.helpers import (
    advance_and_reload,
    finish_checks,
    get_entry,
    get_playing_matches,
    get_user,
    open_tournament,
)


def test_a_tournament_starts_at_its_start_time_and_not_before():
    tournament = open_tournament(starts_at=timezone.now() + timedelta(hours=1))
    assert (tournament.state, get_playing_matches(tournament)) == ("open", [])
    Tournament.objects.update(starts_at=timezone.now())
    tournament = advance_and_reload(tournament)
    assert tournament.state == "running"
    assert [match.fixture.seeds for match in get_playing_matches(tournament)] == [[1, 4], [2, 3]]
    assert {match.label for match in get_playing_matches(tournament)} == {"Semi-finals"}


def test_entries_reopen_if_there_are_too_few_at_the_start_time():
    tournament = open_tournament(1)
    with pytest.raises(UserError, match="at least 2 entrants"):
        request_start(tournament, tournament.creator)
    Tournament.objects.update(starts_at=timezone.now())
    tournament = advance_and_reload(tournament)
    assert tournament.is_open_for_entries
    assert "could not start" in Notice.objects.get(user=tournament.creator).text


def test_the_organiser_is_warned_of_rematches_before_the_start(client):
    tournament = open_tournament(4, format="swiss", rounds=5)
    client.force_login(tournament.creator)
    pages = ["/tournaments/cup/manage/", "/tournaments/cup/manage/settings/"]
    pages.append("/api/v1/tournaments/cup/desk/")
    assert all("will meet more than once" in client.get(page).text for page in pages)
    change_settings(tournament, tournament.creator, {"rounds": 3})
    assert not any("more than once" in client.get(page).text for page in pages)


def test_the_start_waits_for_a_late_check_and_leaves_out_only_a_bot_that_fails_it():
    tournament = open_tournament(2)
    enter_bot(tournament, get_user("late"), factories.make_bot("bot3", get_user("late")))
    request_start(tournament, tournament.creator)
    assert advance_and_reload(tournament).is_starting
    tournament = finish_checks(tournament, factories.FAILED_CHECKLIST)
    assert (tournament.state, tournament.size) == ("running", 2)
    assert get_entry(tournament, 3).state == "left-out"
    notice = get_user("late").notices.latest("pk")
    assert notice.text == "Cup started without bot3, because the bot had no working version."


def test_a_bot_that_is_retired_at_the_start_is_left_out():
    tournament = open_tournament(3)
    get_user("pupil1").bots.update(retired=True)
    request_start(tournament, tournament.creator)
    assert advance_and_reload(tournament).size == 2
    notice = get_user("pupil1").notices.latest("pk")
    assert notice.text == "Cup started without bot1, because the bot is retired."


def test_seeding_by_elo_puts_the_strongest_first_and_the_unrated_last():
    prepare_ladders()
    tournament = open_tournament(3)
    change_settings(tournament, tournament.creator, {"seeding": "elo"})
    for number, elo in [(2, 1400), (3, 1600)]:
        source = get_entry(tournament, number).version.digest
        Ladder.objects.get(slug="classic").players.create(source=source, elo=elo, boards=100)
    request_start(tournament, tournament.creator)
    advance_and_reload(tournament)
    assert [get_entry(tournament, number).seed for number in (1, 2, 3)] == [3, 2, 1]


@pytest.mark.parametrize(
    ("names", "reason"), [(["bot9"], "No entrant is called bot9"), (["bot1", "BOT1"], "than once")]
)
def test_an_invalid_manual_seeding_is_refused(names, reason):
    tournament = open_tournament(2)
    with pytest.raises(UserError, match=reason):
        set_manual_seeding(tournament, tournament.creator, names)
