"""Extensions and late entries."""

from contextlib import suppress
from datetime import timedelta
from random import Random

import pytest
from django.utils import timezone

from arena.accounts.deletion import delete_account
from arena.bots.models import Bot
from arena.common.exceptions import UserError
from arena.games.models import Match
from arena.tournaments.services.entries import enter_bot, get_blocked_reason
from arena.tournaments.services.extensions import end_extension, grant_extension
from arena.tournaments.services.play_again import play_match_again
from arena.tournaments.services.settings import change_settings
from arena.tournaments.services.start import request_start
from arena.tournaments.services.withdrawals import disqualify_entry, withdraw_entry
from spades import Rules
from tests.site import factories
from tests.site.tournaments.helpers import (
    advance_and_reload,
    finish_checks,
    get_audit_log,
    get_entry,
    get_scorecards,
    get_user,
    open_gauntlet,
    open_tournament,
    play_gauntlet,
    reveal_rounds,
    start_gauntlet,
    start_tournament,
)

DAY = timedelta(days=1)


@pytest.fixture
def wait(monkeypatch):
    """A function that moves the clock forward by some days."""
    # Models keep the original function as their default, so its clock is moved too.
    real = timezone.datetime

    class Later(real):
        ahead = timedelta()

        @classmethod
        def now(cls, tz=None):
            return real.now(tz) + cls.ahead

    monkeypatch.setattr(timezone, "datetime", Later)

    def move(days):
        Later.ahead += days * DAY

    return move


def in_days(days):
    return timezone.now() + days * DAY


def extend(tournament, name, days=2):
    grant_extension(tournament, tournament.creator, get_user(name).username, in_days(days))
    return advance_and_reload(tournament)


def upload(tournament, *numbers):
    for number in numbers:
        factories.make_version(get_entry(tournament, number).bot)
    return finish_checks(tournament)


def enter_late(tournament, number):
    pupil = get_user(f"pupil{number}")
    enter_bot(tournament, pupil, factories.make_bot(f"bot{number}", pupil))
    return finish_checks(tournament)


def get_marking_seed(number):
    marked = Match.objects.filter(kind="tournament", state="finished")
    return marked.get(participants__bot__name=f"bot{number}").seed


def test_before_the_start_only_that_user_can_upload_and_enter_after_the_deadline(wait):
    tournament = open_tournament(2, deadline=in_days(1), open_entry=False, public=False)
    tournament = extend(extend(tournament, "pupil1", 3), "pupil3", 3)
    wait(2)
    tournament = enter_late(upload(tournament, 1, 2), 3)
    assert get_blocked_reason(tournament, get_user("pupil2")) == "Entries are closed."
    wait(2)
    tournament = upload(tournament, 1)
    assert get_blocked_reason(tournament, get_user("pupil3")) == "Entries are closed."
    assert [get_entry(tournament, n).version.number for n in (1, 2, 3)] == [2, 1, 1]
    log = get_audit_log(tournament)
    assert log[1].startswith("gave pupil1 an extension until")
    assert log[-1] == "entered bot3 late, with an extension"


def test_in_other_formats_the_start_ends_every_extension():
    tournament = extend(open_tournament(2, deadline=in_days(1)), "pupil1")
    request_start(tournament, tournament.creator)
    tournament = upload(tournament, 1)
    assert tournament.size == 2 and get_entry(tournament, 1).version.number == 1
    with pytest.raises(UserError, match="Entries are closed"):
        enter_bot(tournament, get_user("pupil1"), factories.make_bot("more", get_user("pupil1")))


@pytest.mark.parametrize(
    ("times", "days", "message"),
    [
        ({"deadline": 2}, -1, "in the past"),
        ({"deadline": 2}, 1, "after the entry deadline"),
        ({"deadline": 2}, 400, "at most a year"),
        ({"deadline": 2, "starts_at": 3}, 4, "cannot last beyond the start"),
        ({}, 1, "no deadline to extend"),
    ],
)
def test_a_time_that_would_not_work_is_refused(times, days, message):
    tournament = open_tournament(1, **{name: in_days(each) for name, each in times.items()})
    with pytest.raises(UserError, match=message):
        extend(tournament, "pupil1", days)


def test_a_knockout_takes_no_late_entry():
    with pytest.raises(UserError, match="only a gauntlet"):
        extend(start_tournament(2), "pupil3")


def test_a_gauntlet_marks_the_class_on_time_and_keeps_the_deals_for_a_late_student(wait, client):
    tournament = extend(extend(open_gauntlet(2), "pupil2"), "pupil3", 4)
    request_start(tournament, tournament.creator)
    tournament = play_gauntlet(tournament)
    cards = get_scorecards(tournament)
    assert cards["bot1"].is_complete and cards["bot2"].total is None
    tournament = play_gauntlet(enter_late(upload(tournament, 1, 2), 3))
    assert get_entry(tournament, 3).practice.get().boards
    client.force_login(get_user("pupil3"))
    assert "Upload a new version" in client.get("/tournaments/cup/entrants/bot3/").text
    assert "The last extension ends" in client.get("/tournaments/cup/").text
    wait(3)
    tournament = play_gauntlet(tournament)
    assert tournament.state == "running" and get_scorecards(tournament)["bot2"].is_complete
    assert not Match.objects.visible_to(get_user("pupil3")).filter(kind="tournament").exists()
    wait(2)
    tournament = play_gauntlet(tournament)
    assert tournament.state == "finished"
    assert [get_entry(tournament, n).version.number for n in (1, 2, 3)] == [1, 2, 1]
    assert get_marking_seed(1) == get_marking_seed(2) == get_marking_seed(3)


def test_once_the_replays_are_public_a_late_version_plays_other_deals(wait, client):
    tournament = play_gauntlet(start_gauntlet(3))
    first = get_scorecards(tournament)["bot1"]
    for name in ("pupil2", "pupil3", "pupil4"):
        tournament = extend(tournament, name)
    tournament = enter_late(upload(tournament, 3), 4)
    wait(3)
    tournament = play_gauntlet(tournament)
    assert (
        tournament.state == "finished" and get_scorecards(tournament)["bot1"].total == first.total
    )
    # bot2 had an extension but did not change, so it cannot have learnt anything.
    assert get_marking_seed(1) == get_marking_seed(2) != get_marking_seed(3) == get_marking_seed(4)
    assert client.get("/tournaments/cup/").text.count("Other deals") == 2
    assert get_user("pupil1").notices.filter(text__contains="has finished").count() == 1
    assert get_user("pupil4").notices.filter(text__contains="has finished").count() == 1

    tournament = enter_late(extend(tournament, "pupil5"), 5)
    wait(3)
    play_gauntlet(tournament)
    assert get_marking_seed(5) not in (get_marking_seed(1), get_marking_seed(4))


def test_an_upload_just_before_the_end_counts_and_no_working_version_is_left_out(wait):
    tournament = open_gauntlet(2)
    Bot.objects.create(name="bot3").owners.add(get_user("pupil3"))
    enter_bot(tournament, get_user("pupil3"), Bot.objects.get(name="bot3"))
    request_start(tournament, tournament.creator)
    tournament = advance_and_reload(tournament)
    assert get_entry(tournament, 3).state == "left-out"
    tournament = extend(extend(tournament, "pupil2"), "pupil3")
    assert get_entry(tournament, 3).state == "entered"
    factories.make_version(get_entry(tournament, 2).bot)
    wait(3)
    tournament = play_gauntlet(tournament)
    assert tournament.state == "running" and get_entry(tournament, 3).state == "left-out"
    tournament = play_gauntlet(finish_checks(tournament))
    assert tournament.state == "finished" and get_entry(tournament, 2).version.number == 2


def test_a_gauntlet_starts_even_if_its_only_entrant_has_an_extension():
    tournament = extend(open_gauntlet(1), "pupil1")
    request_start(tournament, tournament.creator)
    tournament = play_gauntlet(tournament)
    assert tournament.state == "running"
    end_extension(tournament, tournament.creator, "PUPIL1")
    assert play_gauntlet(tournament).state == "finished"


def test_deleted_accounts_neither_hold_up_a_gauntlet_nor_lose_a_mark():
    tournament = play_gauntlet(extend(start_gauntlet(2), "pupil2"))
    delete_account(get_user("pupil1"))
    delete_account(get_user("pupil2"))
    tournament = play_gauntlet(advance_and_reload(tournament))
    assert tournament.state == "finished"
    assert [get_entry(tournament, n).state for n in (1, 2)] == ["entered", "withdrawn"]


def test_the_page_and_the_api_read_the_time_in_the_tournaments_zone(teacher):
    tournament = open_gauntlet(2, time_zone="Asia/Tokyo")
    day = f"{in_days(5):%Y-%m-%d}"
    page, api = "/tournaments/cup/manage/extensions/", "/api/v1/tournaments/cup/extensions/"
    assert 'value="pupil1"' in teacher.get(page + "?username=pupil1").text
    assert "no user called" in teacher.post(page, {"username": "x", "until": f"{day}T12:00"}).text
    teacher.post(page, {"username": "pupil1", "until": f"{day}T12:00"})
    teacher.post(api, {"username": "pupil2", "until": f"{day}T12:00", "reason": "Agreed."})
    assert [row["until"] for row in teacher.get(api).json()["results"]] == [f"{day}T03:00:00Z"] * 2
    assert tournament.audit_log.last().reason == "Agreed."
    teacher.post(page, {"end": "", "username": "pupil1"})
    assert teacher.delete(api + "pupil2/").status_code == 200
    assert teacher.delete(api + "pupil2/").status_code == 404
    assert not tournament.extensions.filter(until__gt=timezone.now()).exists()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_whatever_happens_no_version_is_marked_on_deals_that_were_public_before_it(
    wait, teacher, seed
):
    random = Random(seed)
    rules = Rules(table=("partners", "solo")[seed % 2], max_rounds=1)
    settings = {"opponents": ["house:steady", "house:wild"], "hold_back": seed % 4 > 1}
    tournament = start_gauntlet(3, rules=rules, **settings)
    organiser, public_since = tournament.creator, {}

    def pick_entry():
        return random.choice(list(tournament.entries.order_by("pk")))

    def extend_and_upload():
        number = pick_entry().bot.name.removeprefix("bot")
        upload(extend(tournament, f"pupil{number}"), number)

    def extend_and_enter():
        number = tournament.entries.count() + 1
        enter_late(extend(tournament, f"pupil{number}"), number)

    actions = [
        *[extend_and_upload, lambda: wait(3), lambda: play_gauntlet(tournament)] * 3,
        extend_and_enter,
        lambda: withdraw_entry(pick_entry(), organiser),
        lambda: disqualify_entry(pick_entry(), organiser, "Copied."),
        lambda: play_match_again(tournament, organiser, f"round-1-{pick_entry().seed}", "Slow."),
        lambda: reveal_rounds(tournament),
    ]
    for action in random.choices(actions, k=25):
        with suppress(UserError):
            action()
        tournament = advance_and_reload(tournament)
        for match in Match.objects.filter(kind="tournament", held_back=False):
            public_since.setdefault(match.seed, timezone.now())
        assert teacher.get("/tournaments/cup/").status_code == 200
    wait(3)
    change_settings(tournament, organiser, {"hold_back": False})
    tournament = play_gauntlet(finish_checks(tournament))
    assert tournament.state == "finished"
    cards = get_scorecards(tournament)
    for entry in tournament.entries.filter(state="entered"):
        assert cards[entry.bot.name].is_complete
        (deals,) = set(entry.fixtures.values_list("match__seed", flat=True))
        assert entry.version.requested_at < public_since.get(deals, timezone.now())
