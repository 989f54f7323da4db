"""Moving through a game with the keyboard, the buttons, swipes and the URL."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import eventually
from tests.viewer.sample_games import STEPS_PER_ROUND, play_board
from tests.viewer.viewer_page import expected_tables
from viewer.frames import build_frames
from viewer.key_moments import find_key_moments


def test_keys_step_by_action_trick_and_round_both_ways_and_stop_at_the_ends(open_viewer):
    viewer = open_viewer(play_board())
    keys = ["ArrowLeft", "ArrowRight", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowUp", "ArrowUp"]
    assert [viewer.press(key) for key in keys] == [0, 1, 4, 8, 9, 8, 4]
    keys = ["Shift+ArrowRight", "ArrowLeft", "Shift+ArrowLeft", "End", "ArrowRight", "Home"]
    last = 2 * STEPS_PER_ROUND - 1
    assert [viewer.press(key) for key in keys] == [
        STEPS_PER_ROUND,
        STEPS_PER_ROUND - 1,
        0,
        last,
        last,
        0,
    ]

    viewer.press("?")
    dialog = viewer.page.get_by_role("dialog", name="Keyboard shortcuts")
    expect(dialog).to_contain_text("Go to the previous or next trick")
    assert viewer.press("ArrowRight", "Escape", "ArrowRight") == 1


def test_buttons_the_slider_and_a_clicked_card_move_the_game(open_viewer):
    replay = play_board()[0]
    viewer = open_viewer([replay])
    names = [
        f"{direction} {unit}"
        for direction in ("Next", "Previous")
        for unit in ("round", "trick", "action")
    ]
    visited = [viewer.click(name) for name in names]
    assert visited == [
        STEPS_PER_ROUND,
        STEPS_PER_ROUND + 4,
        STEPS_PER_ROUND + 5,
        STEPS_PER_ROUND,
        STEPS_PER_ROUND - 1,
        STEPS_PER_ROUND - 2,
    ]

    viewer.page.get_by_label("Position").fill("30")
    assert viewer.table() == expected_tables(replay)[30]
    later = replay.rounds[0].actions[44].action
    viewer.page.locator(f"[data-card='{later}']").click(position={"x": 8, "y": 8})
    assert viewer.index == 45


def test_space_starts_the_playback_and_pauses_it(open_viewer):
    viewer = open_viewer(play_board())
    started_at = viewer.press("Space")
    eventually(lambda: viewer.index > started_at)
    viewer.press("Space")
    expect(viewer.page.get_by_role("button", name="Play", exact=True)).to_be_visible()


@pytest.mark.slow
def test_playback_starts_pauses_speeds_up_and_stops_at_the_end(open_viewer, page):
    page.clock.install()
    viewer = open_viewer(play_board(), "round=2&step=4", page=page)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 600)
    viewer.click("Next action")
    assert viewer.press("Space") == STEPS_PER_ROUND + 6
    page.clock.run_for(1600)
    assert viewer.press("Space") == STEPS_PER_ROUND + 8
    page.clock.fast_forward(5000)
    assert viewer.index == STEPS_PER_ROUND + 8

    page.get_by_label("Speed").select_option("4×")
    assert viewer.click("Play") == STEPS_PER_ROUND + 9
    page.clock.run_for(600)
    assert viewer.index == STEPS_PER_ROUND + 12
    viewer.press("End", "ArrowLeft", "ArrowLeft", "Space")
    page.clock.run_for(1000)
    assert viewer.index == 2 * STEPS_PER_ROUND - 1
    assert viewer.click("Play") == 0


def test_a_swipe_steps_and_a_scroll_does_not(open_viewer):
    viewer = open_viewer(play_board(), "round=1&step=10")
    felt = viewer.page.locator(".v-felt").first

    def swipe(dx, dy):
        for event, x, y in ("pointerdown", 200, 200), ("pointerup", 200 + dx, 200 + dy):
            felt.dispatch_event(event, {"pointerType": "touch", "clientX": x, "clientY": y})
        return viewer.index

    assert [swipe(-80, 5), swipe(80, 5), swipe(-40, 120), swipe(3, 0)] == [11, 10, 10, 10]


def test_the_url_follows_the_position_and_restores_it(open_viewer):
    viewer = open_viewer(play_board())
    page = viewer.page
    viewer.press("Shift+ArrowRight", "ArrowDown", "v", "v", "s")
    page.wait_for_url(re.compile("#round=2&step=4&wait=0&seat=1&beside=1$"))
    tables = [viewer.table(0), viewer.table(1)]
    page.reload()
    page.wait_for_selector(".v-comparing")
    assert [viewer.table(0), viewer.table(1)] == tables

    for invalid, index in (
        ("round=99&step=999&seat=9&beside=9", 2 * STEPS_PER_ROUND - 1),
        ("round=x", 0),
    ):
        page.evaluate("(fragment) => (location.hash = fragment)", invalid)
        eventually(lambda index=index: viewer.index == index)


def test_a_screen_reader_hears_each_play_and_can_read_the_table(open_viewer):
    viewer = open_viewer(play_board(), "round=1&step=7")
    viewer.press("ArrowRight")
    heard = viewer.page.get_by_role("status").text_content()
    assert re.fullmatch(r"\w+ plays the \w+ of \w+\. \w+ takes the trick\.", heard)
    assert heard == viewer.text(".v-narration")
    viewer.press("Shift+ArrowRight")
    assert viewer.page.get_by_role("status").text_content().startswith("Round 2, the deal.")
    south = viewer.page.locator(".v-description li").first.text_content()
    assert south.startswith("South (ada) has not bid and has taken 0 tricks. It holds the ")
    assert south.count(" of ") == 13


def test_the_keyboard_alone_reaches_the_tabs_and_their_links(open_viewer):
    viewer = open_viewer(play_board())
    viewer.page.get_by_role("tab", name="Scores").focus()
    assert viewer.press("ArrowRight", "Tab", "Tab") == 0
    assert viewer.press("Enter") > 0
    expect(viewer.page.locator(".v-events li").first).to_have_attribute("aria-current", "true")


def test_keys_step_between_key_moments_and_change_the_speed(open_viewer):
    replay = play_board()[0]
    moments = find_key_moments(replay, build_frames(replay)[0])
    indexes = sorted({(moment.round - 1) * STEPS_PER_ROUND + moment.step for moment in moments})
    assert len(indexes) >= 2
    viewer = open_viewer([replay])
    assert [viewer.press(key) for key in "nnp"] == [indexes[0], indexes[1], indexes[0]]
    viewer.press("+", "+", "-")
    assert viewer.page.get_by_label("Speed").input_value() == "2×"
