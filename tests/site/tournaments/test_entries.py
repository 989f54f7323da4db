from datetime import timedelta

import msgspec
import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from arena.accounts.models import Notice
from arena.bots import checks, ownership, versions
from arena.bots.models import Check
from arena.common.exceptions import UserError
from arena.ladders.models import Ladder
from arena.ladders.tasks import prepare_ladders
from arena.tournaments.models import Tournament
from arena.tournaments.presentation.dashboard import build_dashboard
from arena.tournaments.services import creation, entries, start
from matches.clock import Clock
from matches.worker.protocol import BuildReport
from spades import Rules
from tests.site import factories
from tests.site.tournaments.helpers import (
    advance_and_reload,
    get_entry,
    get_playing_matches,
    get_user,
    open_tournament,
)
from tests.support import SHORTEST_BOT


def checked(tournament, verdict=factories.PASSED_CHECKLIST):
    advance_and_reload(tournament)
    factories.pass_checks(verdict)
    return advance_and_reload(tournament)


def test_an_entry_follows_new_versions_until_the_deadline_and_is_then_frozen():
    tournament = open_tournament(2, deadline=timezone.now() + timedelta(hours=1))
    bot = get_entry(tournament, 1).bot
    second = factories.make_version(bot)
    Tournament.objects.update(deadline=timezone.now())
    factories.make_version(bot)
    assert checked(tournament).state == "closed"
    versions.make_live(second)
    start.request_start(checked(tournament), tournament.creator)
    assert (
        get_playing_matches(advance_and_reload(tournament))[0].participants.first().version
        == second
    )


def test_a_version_that_fails_under_the_rules_leaves_the_last_one_playing(client):
    tournament = open_tournament(2)
    factories.make_version(get_entry(tournament, 1).bot)
    checked(tournament, factories.FAILED_CHECKLIST)
    assert (get_entry(tournament, 1).version.number, get_entry(tournament, 1).status) == (
        1,
        "ready",
    )
    assert Notice.objects.get().text == "bot1 v2 failed its check for Cup. See why."
    for name, told in [("pupil1", True), ("pupil2", False), ("teacher", False)]:
        client.force_login(get_user(name))
        page = client.get("/tournaments/cup/entrants/bot1/").text
        assert ("It exited with status 1." in page) == told
    entries.retry_check(get_entry(tournament, 1), get_user("pupil1"))
    checked(tournament)
    assert get_entry(tournament, 1).version.number == 2


def test_the_start_waits_for_a_late_check_and_leaves_out_only_a_bot_that_fails_it():
    tournament = open_tournament(2)
    entries.enter_bot(tournament, get_user("late"), factories.make_bot("bot3", get_user("late")))
    start.request_start(tournament, tournament.creator)
    assert advance_and_reload(tournament).is_starting
    tournament = checked(tournament, factories.FAILED_CHECKLIST)
    assert (tournament.state, tournament.size) == ("running", 2)
    assert get_entry(tournament, 3).state == "left-out"


def test_new_rules_have_every_entry_checked_again():
    tournament = open_tournament(2)
    creation.change_settings(tournament, tournament.creator, {"rules": Rules.named("jokers")})
    assert get_entry(advance_and_reload(tournament), 1).status == "checking"
    assert get_entry(checked(tournament), 1).latest_check.rules == Rules.named("jokers")


def test_a_newcomer_uploads_and_enters_in_one_step(client):
    tournament = open_tournament(0, rules=Rules(table="three", max_rounds=1), format="swiss")
    client.force_login(get_user("kari"))
    sent = {"upload": "", "file": ContentFile(SHORTEST_BOT.encode(), name="blåbær.py")}
    assert "Being checked" in client.post("/tournaments/cup/enter/", sent, follow=True).text
    assert (tournament.entries.get().bot.name, get_user("kari").bots.get().rule_set) == (
        "blåbær",
        "three",
    )


def test_the_organiser_sees_who_has_no_working_bot():
    tournament = open_tournament(2)
    tournament.venue.watchers.add(get_user("idle"))
    entries.enter_bot(
        tournament, get_user("broken"), factories.make_bot("bot3", get_user("broken"))
    )
    seen = build_dashboard(checked(tournament, factories.FAILED_CHECKLIST))
    assert (seen.ready, seen.unready, seen.without_entry) == (
        2,
        [get_entry(tournament, 3)],
        ["idle"],
    )
    assert "2 with no working bot will be left out" in seen.question


def test_a_shared_bot_counts_against_each_of_its_owners():
    tournament = open_tournament(1)
    shared = factories.make_bot("shared", get_user("friend"))
    shared.owners.add(get_user("pupil1"))
    with pytest.raises(UserError, match="pupil1 has entered 1"):
        entries.enter_bot(tournament, get_user("friend"), shared)
    entries.withdraw_entry(get_entry(tournament, 1), get_user("pupil1"))
    entries.enter_bot(tournament, get_user("friend"), shared)


def test_only_owners_enter_a_bot_and_only_organisers_a_house_bot():
    tournament = open_tournament(0)
    house, theirs = (
        factories.make_bot("house:random"),
        factories.make_bot("theirs", get_user("other")),
    )
    with pytest.raises(UserError, match="Only an organiser"):
        entries.enter_bot(tournament, get_user("other"), house)
    with pytest.raises(UserError, match="Only one of its owners"):
        entries.enter_bot(tournament, tournament.creator, theirs)
    assert entries.enter_bot(tournament, tournament.creator, house).user is None


def test_a_disqualified_bot_cannot_come_back():
    tournament = open_tournament(1)
    with pytest.raises(UserError, match="Only an organiser"):
        entries.withdraw_entry(
            get_entry(tournament, 1), get_user("pupil1"), "Why not", disqualify=True
        )
    entries.withdraw_entry(
        get_entry(tournament, 1), tournament.creator, "Rude name.", disqualify=True
    )
    with pytest.raises(UserError, match="already disqualified"):
        entries.enter_bot(tournament, get_user("pupil1"), get_entry(tournament, 1).bot)


def test_entries_close_at_the_deadline_even_before_the_scheduler_notices():
    tournament = open_tournament(0)
    Tournament.objects.update(deadline=timezone.now())
    with pytest.raises(UserError, match="Entries are closed"):
        entries.enter_bot(
            tournament, get_user("late"), factories.make_bot("late", get_user("late"))
        )


def test_an_entrant_too_many_is_refused_with_the_way_to_make_room(settings):
    settings.SPAR_TOURNAMENT_GAMES = 6
    tournament = open_tournament(3, format="round-robin")
    with pytest.raises(UserError, match=r"would have 12 games.*fewer boards"):
        entries.enter_bot(
            tournament, get_user("late"), factories.make_bot("late", get_user("late"))
        )
    with pytest.raises(UserError, match="would have 12 games"):
        creation.change_settings(tournament, tournament.creator, {"boards": 2})
    assert Tournament.objects.get().boards == 1


def test_seeding_by_elo_puts_the_strongest_first_and_the_unrated_last():
    prepare_ladders()
    tournament = open_tournament(3)
    creation.change_settings(tournament, tournament.creator, {"seeding": "elo"})
    for number, elo in [(2, 1400), (3, 1600)]:
        player = Ladder.objects.get(slug="classic").get_or_create_player(
            get_entry(tournament, number).version
        )
        player.elo, player.boards = elo, 100
        player.save()
    start.request_start(tournament, tournament.creator)
    assert [get_entry(advance_and_reload(tournament), number).seed for number in (1, 2, 3)] == [
        3,
        2,
        1,
    ]


@pytest.mark.parametrize(
    ("names", "reason"), [(["bot9"], "No entrant is called bot9"), (["bot1", "BOT1"], "than once")]
)
def test_a_seeding_that_makes_no_sense_is_refused(names, reason):
    tournament = open_tournament(2)
    with pytest.raises(UserError, match=reason):
        creation.set_manual_seeding(tournament, tournament.creator, names)


def test_house_bots_can_fill_the_field_after_the_deadline_but_not_after_the_start(client):
    tournament = open_tournament(1)
    house = [factories.make_bot(name) for name in ("house:rulebook", "house:random")]
    Tournament.objects.update(deadline=timezone.now())
    tournament = advance_and_reload(tournament)
    with pytest.raises(UserError, match="You can add house bots"):
        start.request_start(tournament, tournament.creator)
    client.force_login(tournament.creator)
    assert "Add house:rulebook" in client.get("/tournaments/cup/manage/").text
    entries.enter_bot(tournament, tournament.creator, house[0])
    start.request_start(tournament, tournament.creator)
    assert checked(tournament).size == 2
    with pytest.raises(UserError, match="Entries are closed"):
        entries.enter_bot(tournament, tournament.creator, house[1])


@pytest.mark.parametrize(
    ("verdict", "plays"), [(factories.PASSED_CHECKLIST, 2), (factories.FAILED_CHECKLIST, 1)]
)
def test_a_version_too_slow_for_the_ladder_is_tried_under_a_longer_clock(verdict, plays):
    tournament = open_tournament(1, clock=Clock(move_ms=500))
    slow = factories.make_version(get_entry(tournament, 1).bot)
    slow.checks.update(state=Check.State.FAILED)
    checks.finish_version(slow, passed=False)
    tournament = advance_and_reload(checked(tournament, verdict))
    assert (get_entry(tournament, 1).version.number, get_entry(tournament, 1).status) == (
        plays,
        "ready",
    )


def test_an_upload_that_could_not_be_entered_makes_no_bot():
    tournament, pupil = open_tournament(2), get_user("pupil1")
    source = ContentFile(SHORTEST_BOT.encode(), name="bot.py")
    with pytest.raises(UserError, match="Each person may enter 1"):
        entries.upload_and_enter(tournament, pupil, source, "second")
    assert [bot.name for bot in pupil.bots.all()] == ["bot1"]
    assert entries.upload_and_enter(tournament, pupil, source, "bot1") == get_entry(tournament, 1)


def test_an_entry_whose_build_failed_is_checked_once_it_builds():
    tournament, pupil = open_tournament(2), get_user("late")
    version = factories.upload("bot3", pupil)
    entries.enter_bot(tournament, pupil, version.bot)
    factories.deliver_result(
        versions.get_jobs(version).get(), msgspec.json.encode(BuildReport(False, "No room.", False))
    )
    assert get_entry(advance_and_reload(tournament), 3).status == "not-working"
    versions.make_live(version)
    factories.run_queued_jobs()
    assert get_entry(advance_and_reload(tournament), 3).status == "ready"


def test_a_later_owner_of_an_entered_bot_may_watch_a_private_tournament():
    tournament, mate = open_tournament(2, public=False), get_user("mate")
    bot = get_entry(tournament, 1).bot
    ownership.invite_owner(bot, "mate", get_user("pupil1"))
    assert not Tournament.objects.visible_to(mate).exists()
    ownership.accept_invitation(bot, mate)
    assert Tournament.objects.visible_to(mate).get() == tournament
