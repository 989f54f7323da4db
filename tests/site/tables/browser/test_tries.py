"""Trying a position of a replay, from the viewer and back to it."""

from playwright.sync_api import expect

from arena.tables.models import Table
from tests.site.games.helpers import make_played_match


def test_a_position_is_tried_on_a_phone_and_leads_back_to_the_replay(open_chromium):
    player, game_url = open_chromium(phone=True), make_played_match().game_url
    page = player.page

    def try_it():
        page.get_by_role("tab", name="Review").click()
        page.get_by_role("link", name="Try it yourself").dblclick()
        page.wait_for_url("**/tables/*/")
        assert player.wait_for_question() == "play"

    player.goto(game_url + "#review&round=1&step=49")
    try_it()
    assert Table.objects.get().deal_index == 49
    expect(page.locator(".t-try")).to_contain_text("round 1, trick 12")
    expect(page.locator(".t-tricks tbody tr")).to_have_count(11)
    player.play_until("result")
    expect(page.locator(".t-try")).to_contain_text("You chose the")
    expect(page.locator(".t-verdict")).to_contain_text("in the original game")
    back = page.locator(".t-panel").get_by_role("link", name="Back to the replay")
    assert back.get_attribute("href").startswith(game_url + "#review&round=1&step=49")

    page.go_back()
    try_it()
    assert Table.objects.count() == 2
