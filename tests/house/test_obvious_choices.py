"""Positions in which anyone who knows the game would agree."""

import pytest

from spades import Round, Rules
from tests.house.bots import STRATEGY_BOTS, choose_action
from tests.spades.positions import act, deal, parse_cards

pytestmark = pytest.mark.parametrize("bot", STRATEGY_BOTS)

HANDS = (
    "258C 37QD 46TH 2579S",
    "369C 48JD 25JH 36TJS",
    "4TKAC 25KD 39AH 4KAS",
    "7JQC 69TAD 78QKH 8QS",
)


def test_a_strong_hand_bids_high(bot):
    assert 7 <= choose_action(bot, deal("AK2C A43D 52H 9JQKAS")) <= 9


def test_a_hand_of_small_cards_bids_nil(bot):
    assert choose_action(bot, deal("2346C 2357D 245H 23S")) == 0


def test_the_ace_of_spades_never_bids_nil(bot):
    assert choose_action(bot, deal("2346C 2357D 245H 2AS")) > 0


def test_a_nil_bidder_ducks_with_its_highest_loser(bot):
    assert choose_action(bot, act(deal(*HANDS), "3 3 4 0  2C 3C KC")) in parse_cards("JQC")


def test_a_partners_nil_is_covered(bot):
    assert choose_action(bot, act(deal(*HANDS), "0 3 4 4  TH 2H")) == "AH"


def test_the_last_to_play_wins_as_cheaply_as_it_can(bot):
    assert choose_action(bot, act(deal(*HANDS), "3 3 4 3  7D 4D 2D")) in parse_cards("9TD")


def test_a_card_of_no_use_is_discarded_in_the_draw_and_a_top_trump_kept(bot):
    rules = Rules(table="two")
    assert choose_action(bot, Round(rules, rules.deck)) == "discard"
    assert choose_action(bot, Round(rules, rules.deck[::-1])) == "keep"


def test_blind_nil_is_for_a_side_far_behind(bot):
    rules = Rules(blind_nil="always")
    assert choose_action(bot, deal(rules=rules, scores=[0, 400])) == "blind_nil"
    if bot == "expert":
        # With the exchange it makes most of its blind nils, so they pay even when it leads.
        assert choose_action(bot, deal(rules=rules, scores=[300, 0])) == "blind_nil"
        rules = Rules(blind_nil="always", blind_nil_pass=False)
    assert choose_action(bot, deal(rules=rules, scores=[300, 0])) == "look"


def test_a_blind_bidder_passes_its_top_trump(bot):
    round = deal("2346C 2357D 245H 2AS", rules=Rules(blind_nil="always"))
    assert choose_action(bot, act(round, "blind_nil look 3 4 look 3")) == "AS"
