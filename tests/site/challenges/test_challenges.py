import re

import pytest

from arena.bots.models import Check
from arena.challenges.models import Challenge
from arena.challenges.tasks import advance_challenges
from arena.games import lifecycle
from arena.games.models import Match
from tests.site import factories
from tests.site.ladders.ladder_helpers import (
    add_bot,
    capture_sql_verbs,
    get_published_ratings,
    get_unfinished_matches,
    open_ladder,
    update_ladders,
)

API = "/api/v1/challenges/"


@pytest.fixture
def ladder(db):
    return open_ladder()


@pytest.fixture
def mine(ladder, client):
    bot = add_bot(ladder, "mine")
    factories.make_version(bot)
    update_ladders()
    client.force_login(bot.owners.get())
    return bot


def post_challenge(client, **data):
    data = {"bot": "mine", "opponent": "house:rulebook"} | data
    return client.post(API, data, content_type="application/json")


def play_to_the_end(**options):
    advance_challenges()
    while matches := get_unfinished_matches():
        for match in matches:
            factories.play_match(match, **options)
        advance_challenges()


def test_even_the_first_boards_of_a_very_slow_opponent_keep_to_the_time_limit(mine, client):
    Check.objects.filter(version__bot__name="house:rulebook").update(seconds_per_game=190)
    post_challenge(client)
    advance_challenges()
    assert Challenge.objects.get().match.boards == 3


def test_a_better_version_is_found_stronger_and_no_rating_changes(ladder, mine, client):
    before = get_published_ratings(ladder)
    page = client.post(
        "/challenges/new/", {"bot": "mine v2", "opponent": "mine v1", "ladder": "classic"}
    ).url
    assert "every 1s" in client.get(page).text
    play_to_the_end(winner=0)
    update_ladders()

    html = client.get(page).text
    assert "mine v2 is stronger than mine v1." in html and "every 1s" not in html
    assert re.search(r"Elo \+\d+ \(95%: \+\d+ to \+∞\)", html)
    (body,) = client.get(API).json()["results"]
    assert (body["verdict"], body["games"]) == ("stronger", 16)
    assert 0 < body["elo"]["low"] < body["elo"]["value"] and body["points"]["value"] > 100
    assert "is stronger" in mine.owners.get().notices.get().text
    assert Match.objects.get().state == Match.State.FINISHED
    assert get_published_ratings(ladder) == before
    assert "mine v2 against mine v1" in client.get("/challenges/").text


def test_a_challenge_by_points_is_decided_and_described_by_points(mine, client):
    form = {"bot": "mine v2", "opponent": "mine v1", "ladder": "classic", "by": "points"}
    page = client.post("/challenges/new/", form).url
    play_to_the_end(winner=0)
    (body,) = client.get(API).json()["results"]
    assert (body["by"], body["verdict"]) == ("points", "stronger")
    assert 0 < body["points"]["low"] < body["points"]["value"]
    html = client.get(page).text
    assert html.index("<h2>Points per deal") < html.index("games, the score of mine v2 relative")
    assert html.index("games, the score of") < html.index("<h2>Elo difference")

    assert post_challenge(client, by="luck").status_code == 400
    assert post_challenge(client).json()["by"] == "wins"


def test_faults_lose_a_challenge_by_points_and_the_opponent_sees_its_own_side(ladder, mine, client):
    rival = add_bot(ladder, "rival")
    pk = post_challenge(client, opponent="rival", by="points").json()["id"]
    play_to_the_end(strategies=[factories.crashing_strategy, factories.reckless_strategy])
    body = client.get(f"{API}{pk}/").json()
    assert (body["verdict"], body["points"]["value"]) == ("weaker", -750)
    client.force_login(rival.owners.get())
    html = client.get(f"/challenges/{pk}/").text
    assert "rival v1 is stronger than mine v2." in html and "+750.0 points per deal" in html


@pytest.mark.parametrize(("cap", "value"), [("BOARDS", 20), ("SECONDS", 0.2)])
def test_equal_bots_end_undecided_at_the_limit(mine, client, settings, cap, value):
    setattr(settings, f"SPAR_CHALLENGE_{cap}", value)
    # The checks must foretell the times that the test's results report.
    Check.objects.update(seconds_per_game=0.004)
    post_challenge(client)
    play_to_the_end(winner=None)
    ended = Challenge.objects.get()
    assert ended.duel.verdict == "undecided" and "reached its limit" in ended.ending
    assert 12 < ended.duel.boards == ended.match.boards <= 20


def test_boards_are_counted_in_order_whichever_finishes_first(mine, client, settings):
    settings.SPAR_JOB_SECONDS = 1.3
    post_challenge(client)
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
    post_challenge(client)
    play_to_the_end(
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


def test_a_challenge_ends_with_a_reason_if_the_opponent_fails_its_check(mine, client):
    factories.make_bot("narrow", factories.make_user(), rule_set="solo")
    post_challenge(client, opponent="narrow")
    advance_challenges()
    factories.pass_checks(factories.FAILED_CHECKLIST)
    advance_challenges()
    assert Challenge.objects.get().ending == "narrow v1 failed its check under these rules."
    assert not Match.objects.exists()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"bot": "rival"}, "not your bot"),
        ({"opponent": "nobody"}, "no bot called nobody"),
        ({"opponent": "rival", "opponent_version": 1}, "only the live version"),
        ({"opponent": "mine"}, "the same source"),
        ({"version": 9}, "no version 9"),
        ({"ladder": "none"}, "no ladder"),
    ],
)
def test_an_invalid_challenge_is_rejected(mine, client, data, message):
    factories.make_version(factories.make_bot("rival", factories.make_user()))
    response = post_challenge(client, **data)
    assert response.status_code == 400 and message in response.text


def test_running_challenges_and_challenges_per_hour_are_limited(mine, client, settings):
    settings.SPAR_CHALLENGES_PER_HOUR = 3
    ids = [post_challenge(client).json()["id"] for _ in range(2)]
    assert "2 challenges running" in post_challenge(client).text
    advance_challenges()
    for pk in ids:
        assert client.post(f"{API}{pk}/stop/").json()["ended_at"]
    assert get_unfinished_matches() == []
    assert [post_challenge(client).status_code for _ in range(2)] == [201, 429]


def test_both_owners_can_see_a_challenge_but_only_the_challenger_can_stop_it(ladder, mine, client):
    rival = add_bot(ladder, "rival")
    pk = post_challenge(client, opponent="rival").json()["id"]
    client.force_login(rival.owners.get())
    assert client.get(f"/challenges/{pk}/").status_code == 200
    assert client.post(f"/challenges/{pk}/stop/").status_code == 403
    client.force_login(factories.make_user())
    assert client.get(f"/challenges/{pk}/").status_code == 404
    assert client.get(API).json()["results"] == []


def test_a_removed_owner_still_sees_and_stops_their_challenge(mine, client):
    pk = post_challenge(client).json()["id"]
    advance_challenges()
    mine.owners.set([factories.make_user()])
    assert "mine v2 against" in client.get("/challenges/").text
    assert "Stop the challenge" in client.get(f"/challenges/{pk}/").text
    assert client.get(f"/matches/{Match.objects.get().pk}/").status_code == 200
    client.post(f"/challenges/{pk}/stop/")
    assert Challenge.objects.get().ended_at


def test_the_challenged_owner_is_told_and_sees_the_result_from_their_side(ladder, mine, client):
    owner = add_bot(ladder, "rival", factories.make_user("bo")).owners.get()
    page = f"/challenges/{post_challenge(client, opponent='rival').json()['id']}/"
    play_to_the_end(winner=0)
    ended, started = owner.notices.filter(url=page).values_list("text", flat=True)
    assert "has challenged your bot rival v1 with mine v2" in started
    assert ended.endswith("rival v1 is weaker than mine v2.")
    assert ">Stronger<" in client.get("/challenges/").text

    client.force_login(owner)
    for html in (client.get(page).text, client.get("/challenges/").text):
        assert "rival v1 against mine v2" in html
        assert ">Weaker<" in html and ">Stronger<" not in html
    duel, seen = Challenge.objects.get().duel, client.get(page).context["perspective"].duel
    assert (seen.elo.high, seen.points.value) == (-duel.elo.low, -duel.points.value)


def test_the_form_preselects_the_last_two_versions_of_the_users_own_bot(mine, client):
    initial = client.get("/challenges/new/?bot=mine").context["form"].initial
    assert (initial["bot"], initial["opponent"]) == ("mine v2", "mine v1")


def test_the_form_suggests_an_opponent_for_a_first_version_and_for_another_users_bot(
    ladder, mine, client
):
    add_bot(ladder, "first", mine.owners.get())
    add_bot(ladder, "rival")
    initial = client.get("/challenges/new/?bot=first").context["form"].initial
    assert initial == {"ladder": "classic", "bot": "first v1", "opponent": "house:counter"}
    initial = client.get("/challenges/new/?bot=rival").context["form"].initial
    assert initial == {"ladder": "classic", "opponent": "rival"}


def test_nothing_is_written_while_challenges_wait_for_workers(mine, client, settings):
    assert capture_sql_verbs(advance_challenges) == ["SELECT"] * 2
    settings.SPAR_JOB_SECONDS = 1
    post_challenge(client)
    advance_challenges()
    # Later boards have finished, but they cannot be counted before the first.
    job = lifecycle.get_jobs(Match.objects.get()).latest("pk")
    factories.deliver_result(
        job,
        factories.encode_result(factories.play_job_games(job, [factories.sensible_strategy] * 2)),
    )
    post_challenge(client, opponent="house:random")
    Check.objects.filter(version__bot__name="house:random").update(state=Check.State.WAITING)
    assert set(capture_sql_verbs(advance_challenges)) == {"SELECT"}


def test_a_failing_challenge_is_reported_and_does_not_stop_the_others(mine, client):
    intact, damaged = (post_challenge(client).json()["id"] for _ in range(2))
    Challenge.objects.filter(pk=damaged).update(rule_options={"table": "round"})
    with pytest.raises(ExceptionGroup, match=f"Challenge {damaged}: RulesError"):
        advance_challenges()
    assert Match.objects.get().challenge.pk == intact
