"""Asking for a review, and reading it as it arrives."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from urllib.parse import quote

import pytest
from django.db import connection
from django.test import Client

from arena.accounts.deletion import delete_account
from arena.common.models import RateLimitCounter
from arena.games.models import Match, Venue
from arena.jobs.models import Job, Worker
from arena.reviews import jobs
from arena.reviews.models import GameReview
from arena.reviews.serializers import ReviewStatusSerializer
from arena.tables.services import tries
from tests.site import factories
from tests.site.factories import make_user, make_worker
from tests.site.reviews.helpers import KINDS, finish_rounds, get_url, play_at_table, play_games
from tests.site.tables import helpers as tables
from tests.site.tables.helpers import make_client

pytestmark = pytest.mark.django_db


def get_urls(**options):
    urls = [get_url(game) for game in play_games(**options)]
    make_worker(kinds=KINDS)
    return urls


def test_rounds_are_shown_in_order_as_they_arrive(client):
    url = get_urls(rounds=3)[0]
    assert client.get(url).json()["state"] == "none"
    assert not Job.objects.exists()
    queued = client.post(url)
    assert queued.status_code == 202
    assert set(queued.json()) == set(ReviewStatusSerializer().fields)
    assert (queued.json()["state"], queued.json()["round_count"]) == ("queued", 3)

    finish_rounds(1, 3)
    status = client.get(url).json()
    assert (status["state"], status["rounds_done"]) == ("running", 1)
    assert [outlook["round"] for outlook in status["review"]["rounds"]] == [1]
    assert client.get(url, {"rounds": 1}).json()["review"] is None
    assert client.get(url, {"rounds": "many"}).status_code == 400

    finish_rounds(2)
    done = client.post(url)
    assert (done.status_code, done.json()["state"], Job.objects.count()) == (200, "done", 0)
    player = done.json()["review"]["players"][0]
    assert (player["name"], player["mistakes"], player["bidding"]) == ("bot-0-0", 3, 75)


def test_a_review_that_is_deleted_while_it_is_read_is_just_missing(client, monkeypatch):
    def count_and_delete(stored):
        GameReview.objects.all().delete()
        return 1

    client.post(url := get_urls()[0])
    finish_rounds(1)
    monkeypatch.setattr("arena.reviews.status._count_ready_rounds", count_and_delete)
    assert client.get(url).json()["review"] is None
    assert client.get(url).json()["state"] == "none"


def test_the_page_offers_a_review_and_its_embed_shows_a_finished_one(client):
    url = get_urls()[0]
    page = url.removeprefix("/api/v1").removesuffix("review/")
    assert f'data-review-url="{url}"' in client.get(page).text
    assert f'data-try-url="{page}try/"' in client.get(page).text
    assert "data-review-url" not in client.get(f"{page}embed/").text

    def has_review(purpose):
        return "review" in client.get(f"{page}story/", {"for": purpose}).json()["games"][0]

    client.post(url)
    finish_rounds(1)
    assert not has_review("embed")
    finish_rounds()
    assert (has_review("embed"), has_review("preview")) == (True, False)


@pytest.mark.django_db(transaction=True)
def test_people_who_ask_or_retry_at_once_get_one_review_and_only_one_of_them_pays(monkeypatch):
    url, barrier = get_urls()[0], Barrier(4, timeout=30)

    def wait_for_the_others(player):
        barrier.wait()
        return False

    # By then, each request has seen that there is something to queue.
    monkeypatch.setattr("arena.reviews.limits.must_sign_in", wait_for_the_others)

    def ask(client):
        try:
            return client.post(url).status_code
        finally:
            connection.close()

    clients = [make_client(make_user(f"user{number}")) for number in range(4)]
    for paid in (1, 2):
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(ask, clients)) == [202] * 4
        assert (GameReview.objects.count(), Job.objects.count()) == (1, 2)
        assert sum(RateLimitCounter.objects.values_list("used", flat=True)) == paid
        Job.objects.update(state=Job.State.FAILED)


def test_a_review_is_refused_exactly_when_its_replay_is():
    watcher, stranger = make_client(member := make_user("ada")), make_client(make_user("bob"))
    venue = Venue.objects.create(name="Club", url="/", public=False)
    venue.watchers.add(member)
    url = get_urls(venue=venue)[0]
    watcher.post(url)
    finish_rounds()

    def get_statuses(client):
        replay = client.get(url.replace("review/", "replay/"))
        return {each.status_code for each in (replay, client.get(url), client.post(url))}

    assert (get_statuses(watcher), get_statuses(stranger)) == ({200}, {404})
    assert get_statuses(Client()) == {404}
    Match.objects.update(replays_expired=True)
    assert get_statuses(watcher) == {410}
    Match.objects.update(state=Match.State.PLAYING)
    assert get_statuses(watcher) == {409}
    Match.objects.update(held_back=True)
    assert get_statuses(watcher) == {404}


def test_a_table_has_no_review_before_its_end_and_a_try_is_private(client):
    tables.make_house_bots()
    live = tables.sit_down(client) + "review/"
    assert (client.get(live).status_code, client.post(live).status_code) == (409, 409)

    table = play_at_table(client)
    attempt = tables.play_to_the_end(tries.start_try(tables.get_player_at(table, 0), table, 2, 2))
    url = get_url(attempt)
    assert client.post(url).json()["round_count"] == 1
    finish_rounds()
    assert (Client().get(url).status_code, Client().post(url).status_code) == (404, 404)
    # The first round, and the first two bids of the second, are copies.
    decisions = client.get(url).json()["review"]["decisions"]
    assert [(each["round"], each["index"]) for each in decisions] == [(2, 2), (2, 3)]


def test_a_review_does_not_keep_the_name_of_a_deleted_account(client):
    tables.make_house_bots()
    user, seats = make_user("lovelace"), ["me", "open", "house:counter", "house:counter"]
    url = tables.sit_down(client, rules={"max_rounds": 1}, seats=seats)
    tables.post(make_client(user), url + "join/")
    tables.play_to_the_end(tables.get_key(url))
    client.post(url := url + "review/")
    finish_rounds()
    assert "lovelace" in Client().get(url).text
    delete_account(user)
    after = Client().get(url)
    assert after.json()["state"] == "done"
    assert "lovelace" not in after.text
    assert b"lovelace" not in GameReview.objects.get().read_replay_json()


def test_the_limit_counts_new_reviews_and_a_long_game_as_several(settings):
    settings.SPAR_REVIEWS_PER_HOUR = 2
    (first, second, third, _), (long, _) = get_urls(rounds=1, boards=2), get_urls(rounds=21)
    client = make_client(make_user())
    assert [client.post(first).status_code for _ in range(3)] == [202] * 3
    assert "has 21 rounds, so it counts as 2" in client.post(long).json()["detail"]
    assert client.post(second).status_code == 202
    refused = client.post(third)
    assert (refused.status_code, int(refused["Retry-After"]) > 0) == (429, True)
    assert refused.json()["detail"].startswith("Too many reviews: the limit is 2 in 1 hour.")
    assert (client.post(first).status_code, GameReview.objects.count()) == (202, 2)
    settings.SPAR_REVIEWS_PER_HOUR = 1
    assert make_client(make_user("other")).post(long).status_code == 202


def test_guests_at_one_address_share_a_limit_and_users_do_not(settings):
    settings.SPAR_GUEST_REVIEWS_PER_HOUR = 1
    guests = [Client(), Client()]
    first, second = (get_url(play_at_table(guest)) for guest in guests)
    assert guests[0].post(first).status_code == 202
    counted = set(RateLimitCounter.objects.values_list("key", "used"))
    assert "You can sign in to review it now" in guests[1].post(second).json()["detail"]
    # The refusal has not used up any of the guest's own limit.
    assert set(RateLimitCounter.objects.values_list("key", "used")) == counted
    assert make_client(make_user()).post(second).status_code == 202


def test_a_class_of_visitors_at_one_address_is_not_limited_as_one_person(settings):
    assert settings.SPAR_GUEST_REVIEWS_PER_HOUR >= 3 * 200
    settings.SPAR_REVIEWS_PER_HOUR, settings.SPAR_GUEST_REVIEWS_PER_HOUR = 1, 3
    urls = get_urls(rounds=1, boards=2)
    assert [Client().post(url).status_code for url in urls] == [202, 202, 202, 429]
    assert (GameReview.objects.count(), Job.objects.count()) == (3, 3)


def test_the_operator_can_require_an_account_or_turn_new_reviews_off(client, settings):
    first, second = get_urls()
    settings.SPAR_GUEST_REVIEWS_PER_HOUR = 0
    page = first.removeprefix("/api/v1").removesuffix("review/")
    next_page = quote(f"{page}#review=start", safe="")
    assert client.get(first).json()["sign_in_url"] == f"/account/sign-in/?next={next_page}"
    assert client.post(first).status_code == 401
    make_client(make_user()).post(first)
    finish_rounds()
    settings.SPAR_REVIEWS_PER_HOUR = 0
    assert [client.get(url).json()["state"] for url in (first, second)] == ["done", "unavailable"]
    assert "turned reviews off" in client.post(second).json()["detail"]


def test_another_site_cannot_ask_for_a_review_through_a_visitors_browser():
    url, browser = get_urls()[0], Client(enforce_csrf_checks=True)
    assert browser.post(url, headers={"Origin": "https://example.org"}).status_code == 403
    assert not GameReview.objects.exists()
    browser.get(url.removeprefix("/api/v1").removesuffix("review/"))
    headers = {"Origin": "http://testserver", "X-CSRFToken": browser.cookies["csrftoken"].value}
    assert browser.post(url, headers=headers).status_code == 202


def test_the_reader_is_told_when_no_worker_can_review(client):
    url = get_url(play_games()[0])
    assert client.get(url).json()["state"] == "unavailable"
    refused = client.post(url)
    assert (refused.status_code, "with NumPy 2" in refused.json()["detail"]) == (409, True)
    Worker.objects.update(has_quit=True)
    assert "No worker is connected" in client.post(url).json()["message"]
    make_worker()
    assert "No connected worker can review" in client.get(url).json()["message"]
    assert "review jobs, which need a newer release of Spar, with" in client.get("/status/").text


def test_a_long_queue_is_explained_and_polled_less_often(client, monkeypatch):
    monkeypatch.setattr("arena.reviews.status.REVIEWS_PER_POLL_SECOND", 1)
    statuses = [client.post(url).json() for url in get_urls(rounds=1, boards=2)]
    assert (statuses[0]["message"], statuses[0]["poll_seconds"]) == ("", 1.5)
    assert statuses[3]["message"] == "The queue has 3 reviews ahead of this one."
    assert statuses[3]["poll_seconds"] == 4


def test_a_game_with_no_move_has_nothing_to_review(client):
    match = factories.make_match(factories.make_bot("one"), factories.make_bot("two"))
    factories.play_match(match, strategies=[factories.crashing_strategy] * 2)
    make_worker(kinds=KINDS)
    assert "nothing to review" in client.post(get_url(match.games.first())).json()["detail"]
    assert not jobs.get_jobs().exists()
