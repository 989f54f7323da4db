import pytest

from arena.bots import versions
from arena.bots.models import Bot
from arena.common.exceptions import UserError
from arena.ladders.models import Entry, Ladder
from arena.ladders.services import entries, seasons
from arena.ladders.tasks import advance_ladders, prepare_ladders
from spades import RULE_SETS
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    add_bot,
    get_standings,
    play_rated_match,
    update_ladders,
)


def test_every_named_rule_set_gets_one_ladder_with_the_house_bots_on_it(db):
    factories.make_bot("house:rulebook")
    prepare_ladders()
    prepare_ladders()
    assert {ladder.slug: ladder.rules for ladder in Ladder.objects.all()} == RULE_SETS
    assert Entry.objects.count() == len(RULE_SETS)


def test_a_new_bot_joins_the_ladder_of_its_own_rule_set_and_no_other(db):
    seasons.open_standard_ladders()
    bot = factories.make_bot("loner", factories.make_user(), rule_set="solo")
    advance_ladders()
    assert [(e.ladder.slug, e.version) for e in bot.entries.all()] == [("solo", bot.live_version)]


def test_the_owner_of_a_bot_that_fails_a_ladders_check_sees_why_and_can_retry(ladder, client):
    owner = factories.make_user()
    bot = factories.make_bot("narrow", owner, rule_set="solo")
    client.force_login(owner)
    client.post("/ladders/classic/enter/", {"bot": "narrow"})
    factories.pass_checks(factories.FAILED_CHECKLIST)
    advance_ladders()
    advance_ladders()

    assert "narrow" not in get_standings(client)
    assert [notice.text for notice in owner.notices.all()] == [
        "narrow v1 failed its check for Classic, so it cannot join that ladder."
    ]
    assert "It exited with status 1." in client.get("/ladders/classic/bots/narrow/").text
    assert client.get("/api/v1/ladders/classic/entries/narrow/").json()["checklist"]["ok"] is False

    client.force_login(factories.make_user("stranger"))
    page = client.get("/ladders/classic/bots/narrow/").text
    assert "failed its check" in page and "It exited" not in page
    assert client.get("/api/v1/ladders/classic/entries/narrow/").json()["checklist"] is None

    entries.enter_bot(ladder, bot)
    update_ladders()
    assert "narrow" in get_standings(client)


def test_the_old_version_keeps_playing_until_the_new_one_passes_the_ladders_check(ladder, client):
    bot = add_bot(ladder, "mine")
    factories.make_version(bot)
    advance_ladders()
    assert get_standings(client)["mine"]["version"] == 1
    factories.pass_checks(factories.FAILED_CHECKLIST)
    update_ladders()
    assert get_standings(client)["mine"]["version"] == 1
    factories.make_version(bot)
    update_ladders()
    assert get_standings(client)["mine"]["version"] == 3


def test_each_version_has_its_own_rating_and_a_rollback_restores_the_old_one(ladder, client):
    bot = add_bot(ladder, "mine")
    play_rated_match(ladder, bot, "house:rulebook", boards=2)
    first = get_standings(client)["mine"]
    factories.make_version(bot)
    update_ladders()
    assert get_standings(client)["mine"]["games"] == 0
    versions.make_live(bot.versions.get(number=1))
    update_ladders()
    assert get_standings(client)["mine"] == first


def test_the_same_source_under_another_name_gets_the_same_rating(ladder, client):
    bot = add_bot(ladder, "mine")
    play_rated_match(ladder, "house:rulebook", bot, boards=2)
    copy = Bot.objects.create(name="second-try")
    copy.owners.add(factories.make_user("other"))
    factories.make_version(copy, digest=bot.live_version.digest)
    update_ladders()
    rows = get_standings(client)
    assert rows["mine"]["elo"] < 1500
    assert rows["second-try"] == rows["mine"] | {"bot": "second-try"}


def test_a_bot_that_leaves_stays_out_and_keeps_its_rating_when_it_returns(ladder, client):
    bot = add_bot(ladder, "mine")
    play_rated_match(ladder, "house:rulebook", bot)
    before = get_standings(client)["mine"]
    client.force_login(bot.owners.get())
    assert client.delete("/api/v1/ladders/classic/entries/mine/").status_code == 204
    update_ladders()
    assert "mine" not in get_standings(client)
    assert client.post("/api/v1/ladders/classic/entries/", {"bot": "mine"}).status_code == 201
    update_ladders()
    assert get_standings(client)["mine"] == before


def test_only_an_owner_can_enter_or_withdraw_a_bot(ladder, client):
    add_bot(ladder, "mine")
    client.force_login(factories.make_user("stranger", is_staff=True))
    assert client.post("/ladders/classic/enter/", {"bot": "mine"}).status_code == 403
    assert client.post("/ladders/classic/bots/mine/leave/").status_code == 403
    assert "mine" in get_standings(client)


def test_a_retired_bot_leaves_the_standings_until_it_comes_back(ladder, client):
    bot = add_bot(ladder, "mine")
    Bot.objects.filter(name="mine").update(retired=True)
    update_ladders()
    assert "mine" not in get_standings(client)
    bot.refresh_from_db()
    with pytest.raises(UserError, match="retired"):
        entries.enter_bot(ladder, bot)
    Bot.objects.filter(name="mine").update(retired=False)
    update_ladders()
    assert "mine" in get_standings(client)


def test_a_bot_that_keeps_faulting_is_benched_with_a_notice_until_a_new_version(ladder, client):
    bot = add_bot(ladder, "mine")
    crashes = {"strategies": [factories.crashing_strategy, factories.sensible_strategy]}
    play_rated_match(ladder, bot, "house:rulebook", boards=4, **crashes)
    assert "mine" in get_standings(client)
    play_rated_match(ladder, bot, "house:rulebook", boards=4, **crashes)
    assert "mine" not in get_standings(client)
    assert "faulted in 16 of its last 16 games" in bot.owners.get().notices.get().text
    assert "Benched" in client.get("/ladders/classic/bots/mine/").text

    factories.make_version(bot)
    update_ladders()
    assert get_standings(client)["mine"]["version"] == 2


def test_a_bot_that_faults_in_under_half_of_its_games_is_not_benched(ladder, client):
    bot = add_bot(ladder, "mine")
    play_rated_match(
        ladder,
        bot,
        "house:rulebook",
        boards=3,
        strategies=[factories.crashing_strategy, factories.sensible_strategy],
    )
    play_rated_match(ladder, bot, "house:rulebook", boards=6)
    assert "mine" in get_standings(client)
