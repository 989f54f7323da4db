"""Positions in which anyone who knows the game would agree."""

import pytest

from spades import Round, Rules
from tests.house.bots import THINKERS, choice
from tests.spades.positions import act, cards, dealt

pytestmark = pytest.mark.parametrize("bot", THINKERS)

HANDS = (
    "258C 37QD 46TH 2579S",
    "369C 48JD 25JH 36TJS",
    "4TKAC 25KD 39AH 4KAS",
    "7JQC 69TAD 78QKH 8QS",
)


def test_a_strong_hand_bids_high(bot):
    assert 7 <= choice(bot, dealt("AK2C A43D 52H 9JQKAS")) <= 9


def test_a_hand_of_small_cards_bids_nil(bot):
    assert choice(bot, dealt("2346C 2357D 245H 23S")) == 0


def test_the_ace_of_spades_never_bids_nil(bot):
    assert choice(bot, dealt("2346C 2357D 245H 2AS")) > 0


def test_a_nil_bidder_ducks_with_its_highest_loser(bot):
    assert choice(bot, act(dealt(*HANDS), "3 3 4 0  2C 3C KC")) in cards("JQC")


def test_a_partners_nil_is_covered(bot):
    assert choice(bot, act(dealt(*HANDS), "0 3 4 4  TH 2H")) == "AH"


def test_the_last_to_play_wins_as_cheaply_as_it_can(bot):
    assert choice(bot, act(dealt(*HANDS), "3 3 4 3  7D 4D 2D")) in cards("9TD")


def test_a_card_of_no_use_is_discarded_in_the_draw_and_a_top_trump_kept(bot):
    rules = Rules(table="two")
    assert choice(bot, Round(rules, rules.deck)) == "discard"
    assert choice(bot, Round(rules, rules.deck[::-1])) == "keep"


def test_blind_nil_is_for_a_side_far_behind(bot):
    rules = Rules(blind_nil="always")
    assert choice(bot, dealt(rules=rules, scores=[300, 0])) == "look"
    assert choice(bot, dealt(rules=rules, scores=[0, 400])) == "blind_nil"


def test_a_blind_bidder_passes_its_top_trump(bot):
    round = dealt("2346C 2357D 245H 2AS", rules=Rules(blind_nil="always"))
    assert choice(bot, act(round, "blind_nil look 3 4 look 3")) == "AS"
