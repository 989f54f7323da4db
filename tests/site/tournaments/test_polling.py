import gzip
import html
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from arena.tournaments.services import creation, entries, start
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
def large(monkeypatch):
    """Each entrant adds four seconds between polls, so a few make a large field."""
    monkeypatch.setattr(polling, "POLLS_PER_SECOND", 0.25)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=time.time())
    stopped = SimpleNamespace(time=lambda: clock.now, monotonic=lambda: clock.now)
    monkeypatch.setattr("arena.tournaments.views.revision_cache.time", stopped)
    monkeypatch.setattr(polling, "time", stopped)
    return clock


def poller(answer):
    url, seconds = re.search(r'hx-get="([^"]+)" hx-trigger="every (\d+)s"', answer.text).groups()
    return html.unescape(url), int(seconds)


def enter(tournament, name):
    return entries.enter_bot(tournament, get_user(name), factories.make_bot(name, get_user(name)))


@pytest.mark.parametrize(("size", "seconds"), [(0, 2), (3, 12)])
def test_a_larger_field_polls_less_often_also_before_the_start(client, large, size, seconds):
    open_tournament(size)
    assert poller(client.get("/tournaments/cup/"))[1] == seconds


def test_a_large_fields_changes_are_gathered_for_some_seconds(client, large, clock):
    tournament = open_tournament(3)
    url, _ = poller(client.get("/tournaments/cup/"))
    enter(tournament, "late")
    assert client.get(url).status_code == 204
    clock.now += 6
    assert "4 entrants" in client.get("/tournaments/cup/").text
    assert client.get(url).status_code == 204
    clock.now += 30
    news = client.get(url)
    assert "4 entrants" in news.text
    assert client.get(poller(news)[0]).status_code == 204


def test_the_start_of_a_large_field_is_seen_at_the_next_poll(client, large, clock):
    tournament = open_tournament(3)
    url, _ = poller(client.get("/tournaments/cup/"))
    start.request_start(tournament, tournament.creator)
    advance_and_reload(tournament)
    assert "Under way" in client.get(url).text


def test_an_organiser_sees_a_change_at_once(client, large, clock):
    tournament = open_tournament(3)
    client.force_login(tournament.creator)
    client.get("/tournaments/cup/")
    creation.change_settings(tournament, tournament.creator, {"name": "Shield"})
    assert "Shield" in client.get("/tournaments/cup/").text


def test_a_revealed_round_is_not_kept_waiting(client, large, clock):
    tournament = play_to_end(start_tournament(hold_back=True))
    url, _ = poller(client.get("/tournaments/cup/screen/"))
    reveal_rounds(tournament)
    assert "side won" in client.get(url).text


def test_a_tournament_that_is_made_private_is_closed_at_once(client, large, clock):
    tournament = open_tournament(3)
    url, _ = poller(client.get("/tournaments/cup/"))
    creation.change_settings(tournament, tournament.creator, {"public": False})
    assert {client.get(each).status_code for each in (url, "/tournaments/cup/")} == {404}


@pytest.mark.parametrize("page", ["", "entrants/late/"])
def test_someone_who_waits_for_a_check_polls_often_but_only_for_that(
    client, large, clock, page, django_assert_num_queries
):
    tournament = open_tournament(3)
    enter(tournament, "late")
    client.force_login(get_user("late"))
    url, seconds = poller(client.get(f"/tournaments/cup/{page}"))
    assert seconds == 4
    entries.withdraw_entry(get_entry(tournament, 1), get_user("pupil1"))
    with django_assert_num_queries(2):
        assert client.get(url).status_code == 204
    factories.pass_checks()
    advance_and_reload(tournament)
    news = client.get(url)
    assert "Version 1 will play" in news.text
    assert poller(news)[1] == 16


@pytest.mark.parametrize(("page", "queries"), [("", 3), ("entrants/bot2/", 3)])
def test_news_that_another_has_seen_takes_few_queries(
    client, django_assert_num_queries, page, queries
):
    tournament = start_tournament(format="swiss")
    client.force_login(get_user("pupil2"))
    # As the release wrote it, for a tab that was left open over an upgrade.
    url = f"/tournaments/cup/{page}?revision={tournament.revision}"
    assert client.get(url).status_code == 204
    play_match(get_playing_matches(tournament)[0])
    advance_and_reload(tournament)
    client.get(url)
    with django_assert_num_queries(queries):
        assert "meets bot4 next" in client.get(url).text


@pytest.mark.parametrize("query", ["revision=", "revision=x&until=y", "revision=9999&waiting=7"])
def test_a_poll_with_an_unknown_revision_gets_the_news(client, query):
    open_tournament(1)
    assert "1 entrant" in client.get(f"/tournaments/cup/?{query}").text


def test_a_compressed_poll_holds_the_same_as_a_plain_one(client):
    start_tournament(format="swiss", name="Cup", description="Blåbær <!-- content -->")
    client.force_login(get_user("pupil1"))
    for url in ("/tournaments/cup/?revision=0", "/tournaments/cup/about/?revision=0"):
        packed = client.get(url, headers={"Accept-Encoding": "gzip, br"})
        assert "Accept-Encoding" in packed["Vary"]
        assert gzip.decompress(packed.content) == client.get(url).content


def test_threads_that_ask_together_render_once():
    cache, made, together = RevisionCache(size=1), [], threading.Barrier(8)

    def make():
        time.sleep(0.05)
        made.append(SimpleNamespace(revision=1))
        return made[-1]

    def ask(_):
        together.wait()
        return cache.get("page", 1, make, lambda page: 0)

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(ask, range(8))) == made * 8
