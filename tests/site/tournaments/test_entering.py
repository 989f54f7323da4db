from datetime import timedelta

import msgspec
import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from arena.accounts.models import Notice
from arena.bots import checks, ownership, versions
from arena.bots.models import Check
from arena.common.refusals import Refusal
from arena.ladders.advance import prepare
from arena.ladders.models import Ladder
from arena.tournaments import directing, entering, organising
from arena.tournaments.desk import desk
from arena.tournaments.models import Tournament
from matches.clock import Clock
from matches.worker.wire import Built
from spades import Rules
from tests.site import world
from tests.site.tournaments.events import entry, moved_on, opened, person, playing
from tests.support import SHORTEST_BOT


def checked(tournament, verdict=world.PASSED):
    moved_on(tournament)
    world.pass_checks(verdict)
    return moved_on(tournament)


def test_an_entry_follows_new_versions_until_the_deadline_and_is_then_frozen():
    tournament = opened(2, deadline=timezone.now() + timedelta(hours=1))
    bot = entry(tournament, 1).bot
    second = world.make_version(bot)
    Tournament.objects.update(deadline=timezone.now())
    world.make_version(bot)
    assert checked(tournament).state == "closed"
    versions.want(second)
    directing.start(checked(tournament), tournament.creator)
    assert playing(moved_on(tournament))[0].participants.first().version == second


def test_a_version_that_fails_under_the_rules_leaves_the_last_one_playing(client):
    tournament = opened(2)
    world.make_version(entry(tournament, 1).bot)
    checked(tournament, world.FAILED)
    assert (entry(tournament, 1).version.number, entry(tournament, 1).status) == (1, "ready")
    assert Notice.objects.get().text == "bot1 v2 failed its check for Cup. See why."
    for name, told in [("pupil1", True), ("pupil2", False), ("teacher", False)]:
        client.force_login(person(name))
        page = client.get("/tournaments/cup/entrants/bot1/").text
        assert ("It exited with status 1." in page) == told
    entering.check_again(entry(tournament, 1), person("pupil1"))
    checked(tournament)
    assert entry(tournament, 1).version.number == 2


def test_the_start_waits_for_a_late_check_and_leaves_out_only_a_bot_that_fails_it():
    tournament = opened(2)
    entering.enter(tournament, person("late"), world.make_bot("bot3", person("late")))
    directing.start(tournament, tournament.creator)
    assert moved_on(tournament).is_starting
    tournament = checked(tournament, world.FAILED)
    assert (tournament.state, tournament.size) == ("running", 2)
    assert entry(tournament, 3).state == "left-out"


def test_new_rules_have_every_entry_checked_again():
    tournament = opened(2)
    organising.change(tournament, tournament.creator, {"rules": Rules.named("jokers")})
    assert entry(moved_on(tournament), 1).status == "checking"
    assert entry(checked(tournament), 1).latest_check.rules == Rules.named("jokers")


def test_a_newcomer_uploads_and_enters_in_one_step(client):
    tournament = opened(0, rules=Rules(table="three", max_rounds=1), format="swiss")
    client.force_login(person("kari"))
    sent = {"upload": "", "file": ContentFile(SHORTEST_BOT.encode(), name="blåbær.py")}
    assert "Being checked" in client.post("/tournaments/cup/enter/", sent, follow=True).text
    assert (tournament.entries.get().bot.name, person("kari").bots.get().rule_set) == (
        "blåbær",
        "three",
    )


def test_the_organiser_sees_who_has_no_working_bot():
    tournament = opened(2)
    tournament.venue.watchers.add(person("idle"))
    entering.enter(tournament, person("broken"), world.make_bot("bot3", person("broken")))
    seen = desk(checked(tournament, world.FAILED))
    assert (seen.ready, seen.unready, seen.without_entry) == (2, [entry(tournament, 3)], ["idle"])
    assert "2 with no working bot will be left out" in seen.question


def test_a_shared_bot_counts_against_each_of_its_owners():
    tournament = opened(1)
    shared = world.make_bot("shared", person("friend"))
    shared.owners.add(person("pupil1"))
    with pytest.raises(Refusal, match="pupil1 has entered 1"):
        entering.enter(tournament, person("friend"), shared)
    entering.withdraw(entry(tournament, 1), person("pupil1"))
    entering.enter(tournament, person("friend"), shared)


def test_only_owners_enter_a_bot_and_only_organisers_a_house_bot():
    tournament = opened(0)
    house, theirs = world.make_bot("house:random"), world.make_bot("theirs", person("other"))
    with pytest.raises(Refusal, match="Only an organiser"):
        entering.enter(tournament, person("other"), house)
    with pytest.raises(Refusal, match="Only one of its owners"):
        entering.enter(tournament, tournament.creator, theirs)
    assert entering.enter(tournament, tournament.creator, house).user is None


def test_a_disqualified_bot_cannot_come_back():
    tournament = opened(1)
    with pytest.raises(Refusal, match="Only an organiser"):
        entering.withdraw(entry(tournament, 1), person("pupil1"), "Why not", disqualify=True)
    entering.withdraw(entry(tournament, 1), tournament.creator, "Rude name.", disqualify=True)
    with pytest.raises(Refusal, match="already disqualified"):
        entering.enter(tournament, person("pupil1"), entry(tournament, 1).bot)


def test_entries_close_at_the_deadline_even_before_the_scheduler_notices():
    tournament = opened(0)
    Tournament.objects.update(deadline=timezone.now())
    with pytest.raises(Refusal, match="Entries are closed"):
        entering.enter(tournament, person("late"), world.make_bot("late", person("late")))


def test_an_entrant_too_many_is_refused_with_the_way_to_make_room(settings):
    settings.SPAR_TOURNAMENT_GAMES = 6
    tournament = opened(3, format="round-robin")
    with pytest.raises(Refusal, match=r"would have 12 games.*fewer boards"):
        entering.enter(tournament, person("late"), world.make_bot("late", person("late")))
    with pytest.raises(Refusal, match="would have 12 games"):
        organising.change(tournament, tournament.creator, {"boards": 2})
    assert Tournament.objects.get().boards == 1


def test_seeding_by_elo_puts_the_strongest_first_and_the_unrated_last():
    prepare()
    tournament = opened(3)
    organising.change(tournament, tournament.creator, {"seeding": "elo"})
    for number, elo in [(2, 1400), (3, 1600)]:
        player = Ladder.objects.get(slug="classic").player_of(entry(tournament, number).version)
        player.elo, player.boards = elo, 100
        player.save()
    directing.start(tournament, tournament.creator)
    assert [entry(moved_on(tournament), number).seed for number in (1, 2, 3)] == [3, 2, 1]


@pytest.mark.parametrize(
    ("names", "reason"), [(["bot9"], "No entrant is called bot9"), (["bot1", "BOT1"], "than once")]
)
def test_a_seeding_that_makes_no_sense_is_refused(names, reason):
    tournament = opened(2)
    with pytest.raises(Refusal, match=reason):
        organising.seed_by_hand(tournament, tournament.creator, names)


def test_house_bots_can_fill_the_field_after_the_deadline_but_not_after_the_start(client):
    tournament = opened(1)
    house = [world.make_bot(name) for name in ("house:rulebook", "house:random")]
    Tournament.objects.update(deadline=timezone.now())
    tournament = moved_on(tournament)
    with pytest.raises(Refusal, match="You can add house bots"):
        directing.start(tournament, tournament.creator)
    client.force_login(tournament.creator)
    assert "Add house:rulebook" in client.get("/tournaments/cup/manage/").text
    entering.enter(tournament, tournament.creator, house[0])
    directing.start(tournament, tournament.creator)
    assert checked(tournament).size == 2
    with pytest.raises(Refusal, match="Entries are closed"):
        entering.enter(tournament, tournament.creator, house[1])


@pytest.mark.parametrize(("verdict", "plays"), [(world.PASSED, 2), (world.FAILED, 1)])
def test_a_version_too_slow_for_the_ladder_is_tried_under_a_longer_clock(verdict, plays):
    tournament = opened(1, clock=Clock(move_ms=500))
    slow = world.make_version(entry(tournament, 1).bot)
    slow.checks.update(state=Check.State.FAILED)
    checks.conclude(slow, passed=False)
    tournament = moved_on(checked(tournament, verdict))
    assert (entry(tournament, 1).version.number, entry(tournament, 1).status) == (plays, "ready")


def test_an_upload_that_could_not_be_entered_makes_no_bot():
    tournament, pupil = opened(2), person("pupil1")
    source = ContentFile(SHORTEST_BOT.encode(), name="bot.py")
    with pytest.raises(Refusal, match="Each person may enter 1"):
        entering.upload_and_enter(tournament, pupil, source, "second")
    assert [bot.name for bot in pupil.bots.all()] == ["bot1"]
    assert entering.upload_and_enter(tournament, pupil, source, "bot1") == entry(tournament, 1)


def test_an_entry_whose_build_failed_is_checked_once_it_builds():
    tournament, pupil = opened(2), person("late")
    version = world.upload("bot3", pupil)
    entering.enter(tournament, pupil, version.bot)
    world.answer(
        versions.jobs_of(version).get(), msgspec.json.encode(Built(False, "No room.", False))
    )
    assert entry(moved_on(tournament), 3).status == "not-working"
    versions.want(version)
    world.work_off()
    assert entry(moved_on(tournament), 3).status == "ready"


def test_a_later_owner_of_an_entered_bot_may_watch_a_private_tournament():
    tournament, mate = opened(2, public=False), person("mate")
    bot = entry(tournament, 1).bot
    ownership.invite(bot, "mate", person("pupil1"))
    assert not Tournament.objects.visible_to(mate).exists()
    ownership.accept(bot, mate)
    assert Tournament.objects.visible_to(mate).get() == tournament
