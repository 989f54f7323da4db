"""Whole games, and the controls of every variant."""

import pytest
from playwright.sync_api import expect

from arena.tables.models import Table
from tests.site.games.helpers import make_played_match
from tests.site.tables.browser.table_page import play_together
from tests.viewer.viewer_page import ViewerPage
from viewer.cards import card_name
from viewer.formatting import use_minus_sign

FIND_UNREACHABLE = """[...document.querySelectorAll(".t-choice, .t-hand button, .t-status")]
  .filter(e => {
    const { left, top, right, bottom, width, height } = e.getBoundingClientRect();
    const isOnScreen = left >= 0 && top >= 0 && right <= 375 && bottom <= 667;
    const isHit = (x, y) => e.contains(document.elementFromPoint(left + x, top + y));
    return !isOnScreen || width < 40 || height < 44 || !isHit(6, 6) || !isHit(28, 40);
}).map(e => e.ariaLabel ?? e.textContent)"""


def read_score_sheet(player):
    return player.read_all(".v-score-sheet .v-arithmetic")


def test_one_click_deals_a_guest_in_and_the_table_explains_itself(open_chromium):
    player = open_chromium()
    page = player.page
    player.goto("/")
    page.get_by_role("button", name="Play a game").click()
    page.wait_for_url("**/tables/*/")
    assert player.play_until("play") == ["bid"]
    while not player.game.round.history or not player.read_cards(".v-illegal"):
        player.answer("play")
        player.wait_for_question()

    position, round = player.table.position, player.game.round
    player.press_card(player.read_cards(".v-illegal")[0])
    rule = "must follow suit" if round.trick else "until they are broken"
    expect(page.locator(".t-status")).to_contain_text(rule)
    assert player.table.position == position
    assert player.read_cards("[data-pile=trick]") == round.trick
    assert len(player.read_all(".t-last-trick .v-card-label")) == 4
    expect(page.get_by_text("Last trick. ")).to_contain_text(card_name(round.history[-1].cards[0]))

    page.get_by_role("button", name="Hint").click()
    suggested = round.legal_actions()[-1]
    expect(page.locator(".t-status")).to_contain_text(f"play the {card_name(suggested)}")
    assert player.read_cards(".t-hinted") == [suggested]

    player.goto("/")
    page.get_by_role("link", name="Continue your game").click()
    assert player.wait_for_question() == "play"
    assert player.table.position == position


@pytest.mark.slow
def test_a_whole_game_by_touch_becomes_a_replay_in_my_games(open_chromium):
    player = open_chromium(phone=True)
    page = player.page
    player.open_table(rules_max_rounds=2)
    player.play_until("summary")
    lines = [use_minus_sign(line) for line in player.game.game.sheet[0]]
    assert player.read_all(".t-panel .v-summary-line > span") == read_score_sheet(player) == lines
    player.play_until("result")
    table = player.table
    assert table.state == "finished"
    assert player.read_all("[data-fact=score]") == [*map(use_minus_sign, table.scores)]
    assert len(read_score_sheet(player)) == 4
    has_won = table.ranks == [1, 2]
    assert player.read_all(".t-panel h2") == ["You won!" if has_won else "You lost."]

    page.get_by_role("button", name="Play again").tap()
    page.wait_for_url(lambda url: table.key not in url)
    assert player.wait_for_question() == "bid"
    player.goto("/tables/")
    assert player.read_all(".rows .badge") == ["In play", "Won" if has_won else "Lost"]
    page.get_by_role("link", name="Replay").tap()
    ViewerPage(page)
    assert read_score_sheet(player)[:2] == lines


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "fields", "questions"),
    [
        ("team-bid", {}, ["sure", "maybe", "nil"]),
        ("jokers", {"rules_blind_nil": "always"}, ["blind", "bid"]),
        ("solo", {}, ["bid"]),
        ("three", {}, ["bid"]),
        ("two", {}, ["draw"] * 13 + ["bid"]),
    ],
)
def test_every_decision_has_a_control_that_fits_a_phone(open_chromium, rules, fields, questions):
    player = open_chromium(phone=True)
    player.open_table(rules, **fields)
    for question in [*questions, "play"]:
        # Only one partner names a side's contract.
        if player.wait_for_question() == "bid" != question and rules == "team-bid":
            player.answer("bid")
        assert player.wait_for_question() == question
        assert player.evaluate(FIND_UNREACHABLE) == []
        if question == "draw":
            assert player.read_cards("[data-pile=offer]") == [player.game.round.stock[0]]
        player.answer(question)
    assert player.wait_for_question() == "play"


@pytest.mark.slow
def test_two_friends_play_a_whole_game_in_chromium_and_firefox(open_chromium, firefox):
    host = open_chromium()
    host.open_table(
        "team-bid", north="open", name="<b>Ann", rules_blind_nil="always", rules_max_rounds=1
    )
    path = host.page.get_by_label("Send them this link").input_value().removeprefix(host.site_url)
    firefox.goto(path)
    firefox.driver.find_element("name", "name").send_keys("Bo")
    firefox.click("#seat-2")
    host.page.wait_for_selector(".v-felt")
    firefox.wait_for("document.querySelector('.v-felt')")
    assert "<b>Ann (guest)" in firefox.read_all(".v-name")
    assert host.page.get_by_role("button", name="Hint").is_hidden()

    # The first of the partners bids blind nil, without a card in sight.
    host.wait_for("document.querySelector('.t-timer:not([hidden])')")
    bidder, partner = (host, firefox) if host.game.due == 0 else (firefox, host)
    assert bidder.wait_for_question() == "blind"
    assert bidder.read_cards("[data-card]") == []
    bidder.choose("blind_nil")
    for question in "sure", "maybe", "nil", "bid":
        assert partner.wait_for_question() == question
        partner.answer(question)
    bidder.answer(bidder.wait_for_question())
    assert partner.wait_for_question() == "pass"
    passed = host.game.round.passed[0 if bidder is host else 2]
    assert sorted(partner.read_cards(".v-received")) == sorted(passed)

    play_together(host, firefox)
    assert read_score_sheet(host) == read_score_sheet(firefox)
    assert "blind nil" in read_score_sheet(host)[0]

    host.page.get_by_role("button", name="Play again").click()
    firefox.wait_for("document.querySelector('.t-status').textContent.includes('new table')")
    firefox.click(".t-panel form button")
    host.page.wait_for_selector(".v-felt")
    assert Table.objects.get(state="playing").seats.all()[2].name == "Bo (guest)"


@pytest.mark.slow
def test_a_replays_deal_is_played_and_compared_with_the_bots(open_chromium):
    played = make_played_match()
    player = open_chromium()
    page = player.page
    player.goto(played.game_url + "#round=1&step=0&seat=1")
    ViewerPage(page)
    hand = player.read_cards("[data-pile=hand-1]")
    page.get_by_text("Play this deal").click()
    expect(page.get_by_label("Your seat")).to_have_value("1")
    page.get_by_role("button", name="Deal me in").click()
    page.wait_for_url("**/tables/*/")
    player.wait_for_question()
    assert sorted(player.read_cards()) == sorted(hand)

    player.play_until("result")
    expect(page.locator(".t-verdict")).to_contain_text("with these cards")
    own, original = player.game.game.sheet[0][1], player.table.deal["original"]
    assert player.read_all(".t-comparison small") == [use_minus_sign(own), original["arithmetic"]]
    page.get_by_role("button", name="Try it again").click()
    page.wait_for_selector("[data-action]")
    assert sorted(player.read_cards()) == sorted(hand)
