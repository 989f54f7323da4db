import gzip
import html
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from arena.tournaments.services.entries import enter_bot
from arena.tournaments.services.settings import change_settings
from arena.tournaments.services.start import request_start
from arena.tournaments.services.withdrawals import withdraw_entry
from arena.tournaments.views import polling
from arena.tournaments.views.revision_cache import RevisionCache
from tests.site import factories
from tests.site.tournaments.helpers import (
    advance_and_reload,
    get_entry,
    get_playing_matches,
    get_user,
    open_tournament,
    play_match,
    play_to_end,
    reveal_rounds,
    start_tournament,
)


@pytest.fixture
def large_tournament(monkeypatch):
    """Make each entrant add four seconds between polls, so that a few count as many."""
    monkeypatch.setattr(polling, "POLLS_PER_SECOND", 0.25)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=time.time())
    stopped = SimpleNamespace(time=lambda: clock.now, monotonic=lambda: clock.now)
    monkeypatch.setattr("arena.tournaments.views.revision_cache.time", stopped)
    monkeypatch.setattr(polling, "time", stopped)
    return clock


def get_poll(response):
    url, seconds = re.search(r'hx-get="([^"]+)" hx-trigger="every (\d+)s"', response.text).groups()
    return html.unescape(url), int(seconds)


def enter(tournament, name):
    return enter_bot(tournament, get_user(name), factories.make_bot(name, get_user(name)))


@pytest.mark.parametrize(("size", "seconds"), [(0, 2), (3, 12)])
def test_a_larger_tournament_polls_less_often_even_before_the_start(
    client, large_tournament, size, seconds
):
    open_tournament(size)
    assert get_poll(client.get("/tournaments/cup/"))[1] == seconds


def test_changes_to_a_large_tournament_are_batched_for_some_seconds(
    client, large_tournament, clock
):
    tournament = open_tournament(3)
    url, _ = get_poll(client.get("/tournaments/cup/"))
    enter(tournament, "late")
    assert client.get(url).status_code == 204
    clock.now += 6
    assert "4 entrants" in client.get("/tournaments/cup/").text
    assert client.get(url).status_code == 204
    clock.now += 30
    update = client.get(url)
    assert "4 entrants" in update.text
    assert client.get(get_poll(update)[0]).status_code == 204


def test_the_start_of_a_large_tournament_is_seen_at_the_next_poll(client, large_tournament, clock):
    tournament = open_tournament(3)
    url, _ = get_poll(client.get("/tournaments/cup/"))
    request_start(tournament, tournament.creator)
    advance_and_reload(tournament)
    assert "In progress" in client.get(url).text


def test_an_organiser_sees_a_change_at_once(client, large_tournament, clock):
    tournament = open_tournament(3)
    client.force_login(tournament.creator)
    client.get("/tournaments/cup/")
    change_settings(tournament, tournament.creator, {"name": "Shield"})
    assert "Shield" in client.get("/tournaments/cup/").text


def test_a_revealed_round_is_seen_at_the_next_poll(client, large_tournament, clock):
    tournament = play_to_end(start_tournament(hold_back=True))
    url, _ = get_poll(client.get("/tournaments/cup/screen/"))
    reveal_rounds(tournament)
    assert "side won" in client.get(url).text


def test_a_tournament_that_is_made_private_is_hidden_at_once(client, large_tournament, clock):
    tournament = open_tournament(3)
    url, _ = get_poll(client.get("/tournaments/cup/"))
    change_settings(tournament, tournament.creator, {"public": False})
    assert {client.get(each).status_code for each in (url, "/tournaments/cup/")} == {404}


@pytest.mark.parametrize("page", ["", "entrants/late/"])
def test_someone_who_waits_for_a_check_polls_often_but_only_for_that(
    client, large_tournament, clock, page, django_assert_num_queries
):
    tournament = open_tournament(3)
    enter(tournament, "late")
    client.force_login(get_user("late"))
    url, seconds = get_poll(client.get(f"/tournaments/cup/{page}"))
    assert seconds == 4
    withdraw_entry(get_entry(tournament, 1), get_user("pupil1"))
    with django_assert_num_queries(2):
        assert client.get(url).status_code == 204
    factories.pass_checks()
    advance_and_reload(tournament)
    update = client.get(url)
    assert "Version 1 will play" in update.text
    assert get_poll(update)[1] == 16


@pytest.mark.parametrize(("page", "queries"), [("", 3), ("entrants/bot2/", 3)])
def test_a_poll_for_a_cached_revision_takes_few_queries(
    client, django_assert_num_queries, page, queries
):
    tournament = start_tournament(format="swiss")
    client.force_login(get_user("pupil2"))
    # This is the first release's URL, which a tab left open during an upgrade still polls.
    url = f"/tournaments/cup/{page}?revision={tournament.revision}"
    assert client.get(url).status_code == 204
    play_match(get_playing_matches(tournament)[0])
    advance_and_reload(tournament)
    client.get(url)
    with django_assert_num_queries(queries):
        assert "plays against bot4 next" in client.get(url).text


@pytest.mark.parametrize("query", ["revision=", "revision=x&until=y", "revision=9999&waiting=7"])
def test_a_poll_with_an_unknown_revision_gets_the_current_page(client, query):
    open_tournament(1)
    assert "1 entrant" in client.get(f"/tournaments/cup/?{query}").text


def test_a_compressed_poll_has_the_same_content_as_a_plain_one(client):
    start_tournament(format="swiss", name="Cup", description="Blåbær <!-- content -->")
    client.force_login(get_user("pupil1"))
    for url in ("/tournaments/cup/?revision=0", "/tournaments/cup/about/?revision=0"):
        compressed = client.get(url, headers={"Accept-Encoding": "gzip, br"})
        assert "Accept-Encoding" in compressed["Vary"]
        assert gzip.decompress(compressed.content) == client.get(url).content


def test_threads_that_ask_together_render_once():
    cache, created, together = RevisionCache(size=1), [], threading.Barrier(8)

    def make():
        time.sleep(0.05)
        created.append(SimpleNamespace(revision=1))
        return created[-1]

    def ask(_):
        together.wait()
        return cache.get("page", 1, make, lambda page: 0)

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(ask, range(8))) == created * 8


def test_a_reader_who_allows_lag_does_not_wait_for_another_threads_render(clock):
    cache, started, finish = RevisionCache(size=1), threading.Event(), threading.Event()
    old, new = SimpleNamespace(revision=1), SimpleNamespace(revision=2)

    def make():
        started.set()
        assert finish.wait(10)
        return new

    cache.get("page", 1, lambda: old, lambda page: 5)
    clock.now += 6
    with ThreadPoolExecutor(2) as threads:
        renderer = threads.submit(cache.get, "page", 2, make, lambda page: 5)
        assert started.wait(10)
        organiser = threads.submit(cache.get, "page", 2, pytest.fail, lambda page: 0)
        assert cache.get("page", 2, pytest.fail, lambda page: 5) is old
        finish.set()
        assert renderer.result() is organiser.result() is new
