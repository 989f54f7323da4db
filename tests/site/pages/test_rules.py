import pytest
from django.urls import reverse

from spades import OPTIONS, RULE_SETS


@pytest.fixture
def html(client, db):
    return client.get(reverse("pages:rules")).content.decode()


def test_the_page_names_every_rule_set_and_option(html):
    for name in (*RULE_SETS, *OPTIONS):
        assert f"<code>{name}</code>" in html


def test_the_engine_fills_in_the_numbers(html):
    for text in (
        "first side to reach 500 points",
        "+10 per trick bid",
        "has collected 10 bags",
        "+200 or −200",
        "is behind by 100 points",
        "gets 17 cards",
        "bid 6, took 8: 60 + 2, tenth bag -100",
    ):
        assert text in html


def test_the_highlighted_cards_match_their_captions(page, live_server):
    page.goto(live_server.url + reverse("pages:rules"))

    def marked(caption):
        cards = page.locator("figure", has_text=caption).locator(".marked svg").all()
        return [card.get_attribute("aria-label") for card in cards]

    assert marked("the king wins") == ["king of hearts"]
    assert marked("beats the ace") == ["3 of spades"]
    assert marked("three diamonds") == ["3 of diamonds", "8 of diamonds", "jack of diamonds"]
    assert len(marked("any card except a spade")) == 9
