"""Playing by keyboard alone, and what a screen reader is told."""

import pytest
from playwright.sync_api import expect

from tests.site.security.test_accessibility import AXE, find_violations
from viewer.cards import card_name

pytestmark = pytest.mark.slow
FOCUSED_CARD = "document.activeElement.dataset.card"


def test_a_whole_game_is_played_by_keyboard_and_announced(open_chromium):
    player = open_chromium()
    page, press = player.page, player.page.keyboard.press
    log = page.get_by_role("log")
    player.open_table(rules_max_rounds=1)
    assert player.wait_for_question() == "bid"
    expect(page.get_by_role("group", name="How many tricks will you take?")).to_be_focused()
    for key in "Enter", "1", "2":
        press(key)
    expect(page.get_by_role("button", name="12", exact=True)).to_be_focused()
    for key in "4", "ArrowLeft", "Enter":
        press(key)

    assert player.wait_for_question() == "play"
    expect(log).to_contain_text("You bid 3.")
    expect(log.locator("p").last).to_contain_text("Your turn.")
    hand = page.get_by_role("group", name="Your cards")
    assert hand.get_by_role("button", disabled=False).count() == len(player.read_cards(".v-legal"))
    press("c")
    for card in player.game.round.hands[0]:
        expect(log.locator("p").last).to_contain_text(card_name(card))

    while player.wait_for_question() == "play":
        legal = player.read_cards(".v-legal")
        assert player.evaluate(FOCUSED_CARD) == legal[0]
        press("ArrowUp")
        assert player.evaluate(FOCUSED_CARD) == legal[-1]
        press("Enter")
        expect(log).to_contain_text(f"You play the {card_name(legal[-1])}.")

    expect(log).to_contain_text("the trick.")
    expect(log.locator("p").last).to_contain_text("Final score: ")
    again = page.get_by_role("button", name="Play again")
    again.wait_for()
    press("Tab")
    expect(again).to_be_focused()


def test_axe_finds_no_violation_at_a_table(open_chromium):
    player = open_chromium()
    player.page.add_init_script(AXE)
    player.open_table()
    for question in "bid", "play":
        player.play_until(question)
        assert find_violations(player.page) == []
