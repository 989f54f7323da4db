"""Entering bots, and choosing the versions that they play with."""

from datetime import timedelta

import msgspec
import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from arena.accounts.models import Notice
from arena.bots import checks, ownership, versions
from arena.bots.models import Check
from arena.common.exceptions import UserError
from arena.tournaments.models import Tournament
from arena.tournaments.presentation.dashboard import build_dashboard
from arena.tournaments.services.entries import enter_bot, upload_and_enter
from arena.tournaments.services.entry_checks import retry_check
from arena.tournaments.services.settings import change_settings
from arena.tournaments.services.start import request_start
from arena.tournaments.services.withdrawals import withdraw_entry
from matches.clock import Clock
from matches.worker.protocol import BuildReport
from spades import Rules
from tests.site import factories
from tests.site.tournaments.helpers import (
    advance_and_reload,
    finish_checks,
    get_entry,
    get_playing_matches,
    get_user,
    open_tournament,
)
from tests.support import SHORTEST_BOT


def test_an_entry_follows_new_versions_until_the_deadline_and_is_then_frozen():
    tournament = open_tournament(2, deadline=timezone.now() + timedelta(hours=1))
    bot = get_entry(tournament, 1).bot
    second = factories.make_version(bot)
    Tournament.objects.update(deadline=timezone.now())
    factories.make_version(bot)
    assert finish_checks(tournament).state == "closed"
    versions.make_live(second)
    request_start(finish_checks(tournament), tournament.creator)
    assert (
        get_playing_matches(advance_and_reload(tournament))[0].participants.first().version
        == second
    )


def test_the_previous_version_plays_if_a_new_one_fails_its_check(client):
    tournament = open_tournament(2)
    factories.make_version(get_entry(tournament, 1).bot)
    finish_checks(tournament, factories.FAILED_CHECKLIST)
    assert get_entry(tournament, 1).version.number == 1
    assert get_entry(tournament, 1).status == "ready"
    assert Notice.objects.get().text == "bot1 v2 failed its check for Cup."
    for name, is_shown in [("pupil1", True), ("pupil2", False), ("teacher", False)]:
        client.force_login(get_user(name))
        page = client.get("/tournaments/cup/entrants/bot1/").text
        assert ("It exited with status 1." in page) == is_shown
    retry_check(get_entry(tournament, 1), get_user("pupil1"))
    finish_checks(tournament)
    assert get_entry(tournament, 1).version.number == 2


def test_every_entry_is_checked_again_when_the_rules_change():
    tournament = open_tournament(2)
    change_settings(tournament, tournament.creator, {"rules": Rules.named("jokers")})
    assert get_entry(advance_and_reload(tournament), 1).status == "checking"
    assert get_entry(finish_checks(tournament), 1).latest_check.rules == Rules.named("jokers")


def test_a_newcomer_uploads_and_enters_in_one_step(client):
    tournament = open_tournament(0, rules=Rules(table="three", max_rounds=1), format="swiss")
    client.force_login(get_user("kari"))
    sent = {"upload": "", "file": ContentFile(SHORTEST_BOT.encode(), name="blåbær.py")}
    assert "Being checked" in client.post("/tournaments/cup/enter/", sent, follow=True).text
    assert tournament.entries.get().bot.name == "blåbær"
    assert get_user("kari").bots.get().rule_set == "three"


def test_the_organiser_sees_who_has_no_working_bot():
    tournament = open_tournament(2)
    tournament.venue.watchers.add(get_user("idle"))
    enter_bot(tournament, get_user("broken"), factories.make_bot("bot3", get_user("broken")))
    dashboard = build_dashboard(finish_checks(tournament, factories.FAILED_CHECKLIST))
    assert dashboard.ready_count == 2
    assert dashboard.unready_entries == [get_entry(tournament, 3)]
    assert dashboard.users_without_entry == ["idle"]
    assert "1 bot with no working version will be left out" in dashboard.start_confirmation
    assert "1 invited user did not enter a bot" in dashboard.start_confirmation


def test_a_shared_bot_counts_against_each_of_its_owners():
    tournament = open_tournament(1)
    shared = factories.make_bot("shared", get_user("friend"))
    shared.owners.add(get_user("pupil1"))
    with pytest.raises(UserError, match="pupil1 has already entered 1"):
        enter_bot(tournament, get_user("friend"), shared)
    withdraw_entry(get_entry(tournament, 1), get_user("pupil1"))
    enter_bot(tournament, get_user("friend"), shared)


def test_only_owners_enter_a_bot_and_only_organisers_a_house_bot():
    tournament = open_tournament(0)
    house, others_bot = (
        factories.make_bot("house:random"),
        factories.make_bot("others", get_user("other")),
    )
    with pytest.raises(UserError, match="Only an organiser"):
        enter_bot(tournament, get_user("other"), house)
    with pytest.raises(UserError, match="Only the owners of"):
        enter_bot(tournament, tournament.creator, others_bot)
    assert enter_bot(tournament, tournament.creator, house).user is None


def test_entries_close_at_the_deadline_even_before_the_scheduler_notices():
    tournament = open_tournament(0)
    Tournament.objects.update(deadline=timezone.now())
    with pytest.raises(UserError, match="Entries are closed"):
        enter_bot(tournament, get_user("late"), factories.make_bot("late", get_user("late")))


def test_an_entry_over_the_limit_on_games_is_refused_with_a_hint(settings):
    settings.SPAR_TOURNAMENT_GAMES = 6
    tournament = open_tournament(3, format="round-robin")
    with pytest.raises(UserError, match=r"would have 12 games.*fewer boards"):
        enter_bot(tournament, get_user("late"), factories.make_bot("late", get_user("late")))
    with pytest.raises(UserError, match="would have 12 games"):
        change_settings(tournament, tournament.creator, {"boards": 2})
    assert Tournament.objects.get().boards == 1


def test_house_bots_can_be_added_after_the_deadline_but_not_after_the_start(client):
    tournament = open_tournament(1)
    house = [factories.make_bot(name) for name in ("house:rulebook", "house:random")]
    Tournament.objects.update(deadline=timezone.now())
    tournament = advance_and_reload(tournament)
    with pytest.raises(UserError, match="You can add house bots"):
        request_start(tournament, tournament.creator)
    client.force_login(tournament.creator)
    assert "Add house:rulebook" in client.get("/tournaments/cup/manage/").text
    enter_bot(tournament, tournament.creator, house[0])
    request_start(tournament, tournament.creator)
    assert finish_checks(tournament).size == 2
    with pytest.raises(UserError, match="Entries are closed"):
        enter_bot(tournament, tournament.creator, house[1])


@pytest.mark.parametrize(
    ("checklist", "plays"), [(factories.PASSED_CHECKLIST, 2), (factories.FAILED_CHECKLIST, 1)]
)
def test_a_version_too_slow_for_the_ladder_is_checked_under_a_longer_clock(checklist, plays):
    tournament = open_tournament(1, clock=Clock(move_ms=500))
    slow = factories.make_version(get_entry(tournament, 1).bot)
    slow.checks.update(state=Check.State.FAILED)
    checks.finish_version(slow, passed=False)
    tournament = advance_and_reload(finish_checks(tournament, checklist))
    assert get_entry(tournament, 1).version.number == plays
    assert get_entry(tournament, 1).status == "ready"


def test_an_upload_that_could_not_be_entered_makes_no_bot():
    tournament, pupil = open_tournament(2), get_user("pupil1")
    source = ContentFile(SHORTEST_BOT.encode(), name="bot.py")
    with pytest.raises(UserError, match="Each person may enter 1"):
        upload_and_enter(tournament, pupil, source, "second")
    assert [bot.name for bot in pupil.bots.all()] == ["bot1"]
    assert upload_and_enter(tournament, pupil, source, "bot1") == get_entry(tournament, 1)


def test_an_entry_whose_build_failed_is_checked_once_it_builds():
    tournament, pupil = open_tournament(2), get_user("late")
    version = factories.upload("bot3", pupil)
    enter_bot(tournament, pupil, version.bot)
    factories.deliver_result(
        versions.get_jobs(version).get(), msgspec.json.encode(BuildReport(False, "No room.", False))
    )
    assert get_entry(advance_and_reload(tournament), 3).status == "not-working"
    versions.make_live(version)
    factories.run_queued_jobs()
    assert get_entry(advance_and_reload(tournament), 3).status == "ready"


def test_a_later_owner_of_an_entered_bot_may_watch_a_private_tournament():
    tournament, new_owner = open_tournament(2, public=False), get_user("mate")
    bot = get_entry(tournament, 1).bot
    ownership.invite_owner(bot, "mate", get_user("pupil1"))
    assert not Tournament.objects.visible_to(new_owner).exists()
    ownership.accept_invitation(bot, new_owner)
    assert Tournament.objects.visible_to(new_owner).get() == tournament


def test_the_organiser_sees_that_a_retired_bot_will_be_left_out(teacher):
    tournament = open_tournament(3)
    get_user("pupil1").bots.update(retired=True)
    dashboard = build_dashboard(tournament)
    assert (dashboard.ready_count, dashboard.unready_entries) == (2, [get_entry(tournament, 1)])
    page = teacher.get("/tournaments/cup/manage/").text
    assert ">Retired<" in page
    assert "1 bot with no working version will be left out" in page
