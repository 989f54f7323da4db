"""The viewer in the site, under its content security policy."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from arena.games import lifecycle
from tests.site.browser_helpers import sign_in
from tests.site.games.helpers import make_played_match
from tests.viewer.viewer_page import ViewerPage, expected_tables


def test_an_owner_waits_for_a_match_and_opens_a_swing_where_the_tables_diverge(page, live_server):
    played = make_played_match(finish=False)
    sign_in(page, live_server, played.bob)
    page.goto(live_server + played.match.get_absolute_url())
    assert "1 of 1 board played" in page.locator("#play").inner_text()
    lifecycle.finish_match(played.match)
    page.locator(".swings a").first.click()

    viewer = ViewerPage(page)
    assert sorted(page.locator(".v-difference").first.locator("b").all_inner_texts()) == [
        "bids 13",
        "bids 3",
    ]
    table = int(page.url.split("/")[-2])
    replay = played.match.games.get(table=table).read_replay()
    assert viewer.table() == expected_tables(replay)[viewer.index]
    assert page.locator(".v-note").all_inner_texts() == ["note of bob"]
    assert viewer.tab("Log").locator("pre").all_text_contents() == ["log of bob\n"] * 2
    with page.expect_download() as download:
        page.get_by_role("link", name="Requests").first.click()
    assert download.value.path().read_bytes().startswith(b'{"type":"hello"')


@contextmanager
def serve_page(html):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.mark.slow
def test_the_code_on_a_games_page_embeds_it_in_another_site(page, live_server, client):
    played = make_played_match()
    assert "frame-ancestors 'none'" in client.get(played.game_url)["Content-Security-Policy"]
    page.goto(live_server + played.game_url)
    with serve_page(page.locator("#embed").text_content()) as url:
        page.goto(url)
        frame = page.frame_locator("iframe")
        frame.get_by_role("button", name="Next trick").click()
        assert frame.locator(".v-position").first.text_content().startswith("Round 1, the bidding")


def test_the_home_page_plays_by_itself_unless_motion_is_reduced(page, live_server):
    make_played_match()
    page.goto(live_server.url)
    page.wait_for_selector(".v-card[data-pile=trick]")
    page.get_by_role("button", name="Pause").click()
    page.emulate_media(reduced_motion="reduce")
    page.reload()
    page.wait_for_selector(".v-card")
    assert page.get_by_role("button", name="Play", exact=True).is_visible()


def test_a_replay_that_cannot_be_loaded_says_why(page, live_server):
    played = make_played_match()
    game = played.match.games.first()
    game.replay_file.storage.delete(game.replay_file.name)
    page.goto(live_server + played.game_url)
    assert "missing or damaged" in page.get_by_role("alert").text_content()

    page.goto(
        f"{live_server}{played.match.games.last().get_absolute_url()}#round=1&step=2&beside=0"
    )
    assert ViewerPage(page).index == 2
    assert page.get_by_role("alert").text_content().startswith("Table 0: The arena's stored copy")
