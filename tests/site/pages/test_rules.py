import re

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


def test_the_highlighted_cards_match_their_captions(html):
    figures = re.findall(r"<figure.*?</figure>", html, re.DOTALL)

    def get_marked_cards(caption):
        (figure,) = (figure for figure in figures if caption in figure)
        return re.findall(r'class="marked"><svg[^>]* aria-label="([^"]+)"', figure)

    assert get_marked_cards("the king wins") == ["king of hearts"]
    assert get_marked_cards("beats the ace") == ["3 of spades"]
    diamonds = ["3 of diamonds", "8 of diamonds", "jack of diamonds"]
    assert get_marked_cards("three diamonds") == diamonds
    leads = get_marked_cards("any card except a spade")
    assert len(leads) == 9 and not any("spades" in card for card in leads)
