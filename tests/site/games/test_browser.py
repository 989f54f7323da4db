"""The viewer in the site, under its content security policy."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from arena.games import lifecycle
from spades import Rules
from tests.site.browser_helpers import sign_in
from tests.site.factories import make_bot, make_match, play_match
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
    page.get_by_label("Hands shown").select_option(index=1 + replay.seating.index(1))
    assert "log of bob" not in page.locator("main").text_content()
    page.get_by_label("Position").press("End")
    assert viewer.tab("Log").locator("pre").all_text_contents() == ["log of bob\n"]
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


# The parts that are outside the window, or under something else.
FIND_OUT_OF_SIGHT = """(elements) => elements.filter((element) => {
  const { left, top, bottom, width } = element.getBoundingClientRect();
  const isHit = (y) => element.contains(document.elementFromPoint(left + width / 2, y));
  return !isHit(top + 2) || !isHit(bottom - 2);
}).map((element) => element.ariaLabel ?? element.className)"""


def find_out_of_sight(page, selector):
    ViewerPage(page)
    assert page.locator(selector).count() > 0
    return page.locator(selector).evaluate_all(FIND_OUT_OF_SIGHT)


@pytest.mark.parametrize("table", ["partners", pytest.param("solo", marks=pytest.mark.slow)])
def test_the_step_buttons_are_on_the_first_screen(page, live_server, table):
    rules = Rules(table=table, max_rounds=2)
    bots = [make_bot(f"a-bot-with-a-long-name-{side}") for side in range(len(rules.sides))]
    match = make_match(*bots, rules=rules, boards=3)
    # The deals decide how many lines the result takes.
    match.seed = "first screen"
    match.save()
    game = play_match(match).games.get(board=2, table=0)
    # The offered iframe is 720 pixels high, and as wide as the page that it is in.
    for path, widths in ("", [390]), ("embed/", [390, 600, 860, 1280]):
        page.set_viewport_size({"width": widths[0], "height": 720})
        page.goto(live_server + game.get_absolute_url() + path)
        for width in widths:
            page.set_viewport_size({"width": width, "height": 720})
            page.wait_for_selector(f".v-felt[data-layout={'narrow' if width < 480 else 'wide'}]")
            assert find_out_of_sight(page, ".v-buttons button, .v-felt:visible") == [], width
        page.set_viewport_size({"width": 390, "height": 720})
        page.keyboard.press("s")
        page.wait_for_selector(".v-comparing")
        assert find_out_of_sight(page, ".v-buttons button") == []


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
