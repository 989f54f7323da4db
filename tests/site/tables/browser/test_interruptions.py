"""Nothing is lost to a reload, a second tab, a dropped network or a missed turn."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from arena.tables.models import Table
from arena.tables.tasks import advance_tables
from tests.site.tables.browser.table_page import ChromiumTable
from tests.support import eventually

pytestmark = pytest.mark.slow
# Both clicks get their time now, however long the bots then take.
DOUBLE_CLICK = """async () => {
    const [first, second] = [1, 2].map((detail) => new MouseEvent("click", { detail }));
    document.querySelector(".v-legal").dispatchEvent(first);
    while (!document.querySelector(".v-legal")) await new Promise(requestAnimationFrame);
    document.querySelector(".v-legal").dispatchEvent(second);
}"""


def test_the_deal_goes_on_after_a_reload_a_second_tab_and_a_lost_connection(open_chromium):
    player = open_chromium()
    page = player.page
    player.open_table()
    player.play_until("play")
    hand = player.read_cards()
    page.reload()
    assert player.wait_for_question() == "play"
    assert player.read_cards() == hand

    second = ChromiumTable(page.context.new_page(), player.site_url)
    second.page.goto(page.url)
    second.answer(second.wait_for_question())
    expect(page.locator(".t-hand button")).to_have_count(12)
    second.page.close()

    # The card moves at once, although the arena cannot know of it.
    player.wait_for_question()
    page.context.set_offline(True)
    card, position = player.read_cards(".v-legal")[0], player.table.position
    player.press_card(card)
    assert card in player.read_cards("[data-pile=trick]")
    expect(page.locator(".t-warnings")).to_contain_text("The connection is lost")
    assert player.table.position == position
    page.context.set_offline(False)
    player.wait_for_question()
    expect(page.locator(".t-warnings")).to_be_empty()
    assert player.game.moves[position].action == card

    # The arena gets the card, but its answer is lost.
    page.route("**/actions/*", lambda route: (route.fetch(), route.abort()), times=1)
    player.answer("play")
    assert player.wait_for_question() == "play"
    assert len(player.read_cards()) == len(player.game.round.hands[0]) == 10

    # The second click of a double click lands on another card, and must not play it.
    page.evaluate(DOUBLE_CLICK)
    assert len(player.read_cards()) == len(player.game.round.hands[0]) == 9


def test_a_finished_trick_stays_on_the_table_until_a_press_skips_the_wait(open_chromium):
    player = open_chromium()
    page = player.page
    page.clock.install()
    player.open_table()
    player.play_until("play")
    page.get_by_label("Speed").select_option("Speed: normal")
    page.clock.pause_at(player.evaluate("Date.now()") / 1000 + 60)

    def answer_after_the_bots(route):
        """Give the page all the moves at once, since it does not poll while its clock stands."""
        route.fetch()
        eventually(lambda: not player.table.bot_due)
        route.fulfill(response=page.request.get(route.request.url.replace("actions/", "")))

    page.route("**/actions/*", answer_after_the_bots)
    player.press_card(player.game.round.legal_actions()[0])
    while not player.read_cards(".v-winning"):
        page.clock.run_for(100)
    page.clock.run_for(1000)
    assert player.read_cards("[data-pile=trick]") == [*player.game.round.history[0].cards]
    page.locator(".t-facts").click()
    expect(page.locator(".v-winning")).to_have_count(0)
    expect(page.locator(".t-last-trick")).to_be_visible()

    # A press on a card also hurries a bot, but does not play that card when the turn then comes.
    round = player.game.round
    assert round.trick, "with these deals, a bot leads the second trick"
    for _ in round.trick:
        assert player.read_cards(".v-legal") == []
        player.press_card(round.legal_actions()[0])
    assert player.wait_for_question() == "play"
    assert sorted(player.read_cards()) == sorted(round.hands[0])


def test_a_bot_stands_in_for_a_friend_who_misses_a_turn_until_they_return(open_chromium):
    host, friend, spectator = open_chromium(), open_chromium(), open_chromium()
    host.open_table(west="open", east="open")
    path = host.table.get_absolute_url()
    friend.goto(path)
    friend.page.get_by_label("Your name").fill("Bo")
    friend.page.get_by_role("button", name="Sit West").click()
    expect(host.page.locator(".seat-plan")).to_contain_text("Bo (guest)")
    host.page.get_by_role("button", name="Start now").click()
    friend.page.wait_for_selector(".v-felt")
    host.page.wait_for_selector(".v-felt")
    friend.wait_for("document.querySelector('.t-timer:not([hidden])')")
    if host.game.due == 0:
        host.answer(host.wait_for_question())
    assert friend.wait_for_question() == "bid"
    expect(host.page.locator(".t-status")).to_contain_text("Waiting for Bo (guest)")
    expect(friend.page.get_by_role("timer")).to_contain_text(" s")
    assert friend.page.title().startswith("Your turn")

    Table.objects.update(deadline=timezone.now())
    advance_tables()
    expect(host.page.locator(".t-warnings")).to_contain_text("playing for Bo (guest)")
    host.wait_for_question()
    friend.page.get_by_role("button", name="Take my seat back").click()
    expect(host.page.locator(".t-warnings")).to_be_empty()

    spectator.goto(path)
    expect(spectator.page.locator(".v-nameplate")).to_have_count(4)
    assert spectator.read_cards("[data-card]") == host.game.round.trick
