import pytest

from arena.bots.models import Check
from arena.challenges.models import Challenge
from arena.challenges.tasks import advance_challenges
from arena.games import lifecycle
from arena.games.models import Match
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    add_bot,
    open_ladder,
    published_ratings,
    settle,
    sql_verbs,
    unfinished_matches,
)

API = "/api/v1/challenges/"


@pytest.fixture
def ladder(db):
    return open_ladder()


@pytest.fixture
def mine(ladder, client):
    bot = add_bot(ladder, "mine")
    factories.make_version(bot)
    settle()
    client.force_login(bot.owners.get())
    return bot


def challenge(client, **given):
    given = {"bot": "mine", "opponent": "house:rulebook"} | given
    return client.post(API, given, content_type="application/json")


def play_out(**how):
    advance_challenges()
    while matches := unfinished_matches():
        for match in matches:
            factories.play_match(match, **how)
        advance_challenges()


def test_a_better_version_is_found_stronger_and_no_rating_moves(ladder, mine, client):
    before = published_ratings(ladder)
    page = client.post(
        "/challenges/new/", {"bot": "mine v2", "opponent": "mine v1", "ladder": "classic"}
    ).url
    assert "every 1s" in client.get(page).text
    play_out(winner=0)
    settle()

    shown = client.get(page).text
    assert "mine v2 is stronger than mine v1." in shown and "every 1s" not in shown
    (told,) = client.get(API).json()["results"]
    assert (told["verdict"], told["games"]) == ("stronger", 16)
    assert 0 < told["elo"]["low"] < told["elo"]["value"] and told["points"]["value"] > 100
    assert "is stronger" in mine.owners.get().notices.get().text
    assert Match.objects.get().state == Match.State.FINISHED
    assert published_ratings(ladder) == before
    assert "mine v2 against mine v1" in client.get("/challenges/").text


@pytest.mark.parametrize(("cap", "value"), [("BOARDS", 20), ("SECONDS", 0.2)])
def test_equal_bots_end_undecided_at_the_cap(mine, client, settings, cap, value):
    setattr(settings, f"SPAR_CHALLENGE_{cap}", value)
    challenge(client)
    play_out(winner=None)
    ended = Challenge.objects.get()
    assert ended.duel.verdict == "undecided" and "all the play" in ended.ending
    assert 12 < ended.duel.boards == ended.match.boards <= 20


def test_boards_count_in_their_order_whichever_ends_first(mine, client, settings):
    settings.SPAR_JOB_SECONDS = 1.3
    challenge(client)
    advance_challenges()
    early, late = lifecycle.get_jobs(Match.objects.get()).order_by("pk")
    strategies = [factories.sensible_strategy, factories.reckless_strategy]
    factories.deliver_result(
        late, factories.encode_result(factories.play_job_games(late, strategies))
    )
    advance_challenges()
    assert Challenge.objects.get().duel.boards == 0
    factories.deliver_result(
        early, factories.encode_result(factories.play_job_games(early, strategies))
    )
    advance_challenges()
    assert Challenge.objects.get().duel.verdict == "stronger"


def test_with_three_sides_the_opponent_fills_the_other_seats(db, client):
    bot = add_bot(open_ladder("three"), "mine")
    client.force_login(bot.owners.get())
    challenge(client)
    play_out(
        strategies=[
            factories.reckless_strategy,
            factories.sensible_strategy,
            factories.sensible_strategy,
        ]
    )
    ended = Challenge.objects.get()
    assert [side.version for side in ended.match.participants.all()] == [
        ended.new,
        *[ended.old] * 2,
    ]
    assert ended.duel.verdict == "weaker"


def test_an_opponent_that_cannot_play_the_rules_ends_it_with_the_reason(mine, client):
    factories.make_bot("narrow", factories.make_user(), rule_set="solo")
    challenge(client, opponent="narrow")
    advance_challenges()
    factories.pass_checks(factories.FAILED_CHECKLIST)
    advance_challenges()
    assert Challenge.objects.get().ending == "narrow v1 failed its check under these rules."
    assert not Match.objects.exists()


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"bot": "theirs"}, "not your bot"),
        ({"opponent": "nobody"}, "no bot called nobody"),
        ({"opponent": "theirs", "opponent_version": 1}, "only live versions"),
        ({"opponent": "mine"}, "the same source"),
        ({"version": 9}, "no version 9"),
        ({"ladder": "none"}, "no ladder"),
    ],
)
def test_a_challenge_that_makes_no_sense_is_refused(mine, client, given, words):
    factories.make_version(factories.make_bot("theirs", factories.make_user()))
    answer = challenge(client, **given)
    assert answer.status_code == 400 and words in answer.text


def test_challenges_are_limited_at_once_and_by_the_hour(mine, client, settings):
    settings.SPAR_CHALLENGES_PER_HOUR = 3
    ids = [challenge(client).json()["id"] for _ in range(2)]
    assert "2 challenges under way" in challenge(client).text
    advance_challenges()
    for pk in ids:
        assert client.post(f"{API}{pk}/stop/").json()["ended_at"]
    assert unfinished_matches() == []
    assert [challenge(client).status_code for _ in range(2)] == [201, 429]


def test_the_owners_of_both_bots_see_it_but_only_the_challenger_stops_it(ladder, mine, client):
    theirs = add_bot(ladder, "theirs")
    pk = challenge(client, opponent="theirs").json()["id"]
    client.force_login(theirs.owners.get())
    assert client.get(f"/challenges/{pk}/").status_code == 200
    assert client.post(f"/challenges/{pk}/stop/").status_code == 403
    client.force_login(factories.make_user())
    assert client.get(f"/challenges/{pk}/").status_code == 404
    assert client.get(API).json()["results"] == []


def test_from_ones_own_bot_the_form_offers_its_last_two_versions(mine, client):
    initial = client.get("/challenges/new/?bot=mine").context["form"].initial
    assert (initial["bot"], initial["opponent"]) == ("mine v2", "mine v1")


def test_nothing_is_written_while_challenges_only_wait(mine, client, settings):
    assert sql_verbs(advance_challenges) == ["SELECT"] * 2
    settings.SPAR_JOB_SECONDS = 1
    challenge(client)
    advance_challenges()
    # Later boards are in, but cannot count before the first.
    job = lifecycle.get_jobs(Match.objects.get()).latest("pk")
    factories.deliver_result(
        job,
        factories.encode_result(factories.play_job_games(job, [factories.sensible_strategy] * 2)),
    )
    challenge(client, opponent="house:random")
    Check.objects.filter(version__bot__name="house:random").update(state=Check.State.WAITING)
    assert set(sql_verbs(advance_challenges)) == {"SELECT"}


def test_a_failing_challenge_is_reported_and_does_not_stop_the_others(mine, client):
    sound, damaged = (challenge(client).json()["id"] for _ in range(2))
    Challenge.objects.filter(pk=damaged).update(rule_options={"table": "round"})
    with pytest.raises(ExceptionGroup, match=f"Challenge {damaged}: RulesError"):
        advance_challenges()
    assert Match.objects.get().challenge.pk == sound
