"""Moving through a game. In a classic round, steps 1 to 4 are bids, 5 to 56 cards, 57 the score."""

import re

from playwright.sync_api import expect

from tests.support import eventually
from tests.viewer.sample_games import play_board
from tests.viewer.viewer_page import expected_tables

ROUND = 58


def test_keys_step_by_action_trick_and_round_both_ways_and_stop_at_the_ends(show):
    screen = show(play_board())
    keys = ["ArrowLeft", "ArrowRight", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowUp", "ArrowUp"]
    assert [screen.press(key) for key in keys] == [0, 1, 4, 8, 9, 8, 4]
    keys = ["Shift+ArrowRight", "ArrowLeft", "Shift+ArrowLeft", "End", "ArrowRight", "Home"]
    last = 2 * ROUND - 1
    assert [screen.press(key) for key in keys] == [ROUND, ROUND - 1, 0, last, last, 0]

    screen.press("?")
    expect(screen.page.get_by_role("dialog", name="Keys")).to_contain_text("Back or on one trick")
    assert screen.press("ArrowRight", "Escape", "ArrowRight") == 1


def test_buttons_the_scrubber_and_a_picked_card_move_the_game(show):
    replay = play_board()[0]
    screen = show([replay])
    names = [
        f"{way} {unit}" for way in ("Next", "Previous") for unit in ("round", "trick", "action")
    ]
    visited = [screen.click(name) for name in names]
    assert visited == [ROUND, ROUND + 4, ROUND + 5, ROUND, ROUND - 1, ROUND - 2]

    screen.page.get_by_label("Position").fill("30")
    assert screen.table() == expected_tables(replay)[30]
    later = replay.rounds[0].actions[44].action
    screen.page.locator(f"[data-card='{later}']").click(position={"x": 8, "y": 8})
    assert screen.index == 45


def test_it_plays_pauses_goes_faster_and_stops_at_the_end(show, page):
    page.clock.install()
    screen = show(play_board(), "round=2&step=4", page=page)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 600)
    screen.click("Next action")
    assert screen.press("Space") == ROUND + 6
    page.clock.run_for(1600)
    assert screen.press("Space") == ROUND + 8
    page.clock.fast_forward(5000)
    assert screen.index == ROUND + 8

    page.get_by_label("Speed").select_option("4×")
    assert screen.click("Play") == ROUND + 9
    page.clock.run_for(600)
    assert screen.index == ROUND + 12
    screen.press("End", "ArrowLeft", "ArrowLeft", "Space")
    page.clock.run_for(1000)
    assert screen.index == 2 * ROUND - 1
    assert screen.click("Play") == 0


def test_a_swipe_steps_and_a_scroll_does_not(show):
    screen = show(play_board(), "round=1&step=10")
    felt = screen.page.locator(".v-felt").first

    def swipe(across, down):
        for event, x, y in ("pointerdown", 200, 200), ("pointerup", 200 + across, 200 + down):
            felt.dispatch_event(event, {"pointerType": "touch", "clientX": x, "clientY": y})
        return screen.index

    assert [swipe(-80, 5), swipe(80, 5), swipe(-40, 120), swipe(3, 0)] == [11, 10, 10, 10]


def test_the_address_names_the_position_and_opens_it_again(show):
    screen = show(play_board())
    page = screen.page
    screen.press("Shift+ArrowRight", "ArrowDown", "v", "v", "s")
    page.wait_for_url(re.compile("#round=2&step=4&seat=1&beside=1$"))
    tables = [screen.table(0), screen.table(1)]
    page.reload()
    page.wait_for_selector(".v-beside")
    assert [screen.table(0), screen.table(1)] == tables

    for nonsense, index in ("round=99&step=999&seat=9&beside=9", 2 * ROUND - 1), ("round=x", 0):
        page.evaluate("(fragment) => (location.hash = fragment)", nonsense)
        eventually(lambda index=index: screen.index == index)


def test_a_screen_reader_hears_each_play_and_can_read_the_table(show):
    screen = show(play_board(), "round=1&step=7")
    screen.press("ArrowRight")
    heard = screen.page.get_by_role("status").text_content()
    assert re.fullmatch(r"\w+ plays the \w+ of \w+\. \w+ takes the trick\.", heard)
    assert heard == screen.text(".v-said")
    screen.press("Shift+ArrowRight")
    assert screen.page.get_by_role("status").text_content().startswith("Round 2, the deal.")
    south = screen.page.locator(".v-description li").first.text_content()
    assert south.startswith("South, ada: no bid, 0 tricks taken. Holds ")
    assert south.count(" of ") == 13


def test_the_keyboard_alone_reaches_the_tabs_and_their_jumps(show):
    screen = show(play_board())
    screen.page.get_by_role("tab", name="Scores").focus()
    assert screen.press("ArrowRight", "Tab", "Tab") == 0
    assert screen.press("Enter") > 0
    expect(screen.page.locator(".v-jumps li").first).to_have_attribute("aria-current", "true")
