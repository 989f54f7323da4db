import pytest

from spades import IllegalAction, Round, Rules, sorted_cards
from tests.spades.positions import CLASSIC, act, parse_cards, trace_decisions

TWO = Rules(table="two")


def test_cards_go_out_one_at_a_time_from_the_dealers_left():
    round = Round(CLASSIC, CLASSIC.deck, dealer=1)
    assert round.hands[2] == parse_cards("26TAC 59KD 48QH 37JS")
    assert round.hands[1] == parse_cards("59KC 48QD 37JH 26TAS")


def test_a_hand_is_sorted_by_suit_then_rank_with_the_jokers_last():
    assert sorted_cards(parse_cards("BS AS 2S TH LS AC 9H 3D")) == parse_cards("AC 3D 9TH 2ALBS")


def test_the_jokers_replace_the_twos_of_clubs_and_hearts():
    assert set(Rules(jokers=True).deck) ^ set(CLASSIC.deck) == {"2C", "2H", "LS", "BS"}


def test_three_players_hold_seventeen_cards_and_the_last_is_set_aside():
    round = Round(Rules(table="three"), CLASSIC.deck)
    assert [len(hand) for hand in round.hands] == [17, 17, 17]
    assert round.stock == ("AS",)


@pytest.mark.parametrize(
    ("deck", "dealer", "reason"),
    [
        (CLASSIC.deck[1:], 0, "52 cards, not 51"),
        (("3C", *CLASSIC.deck[1:]), 0, "is missing 2C"),
        (Rules(jokers=True).deck, 0, "is missing 2C 2H"),
        (CLASSIC.deck, 4, "0 to 3, not 4"),
    ],
)
def test_a_bad_deal_is_refused(deck, dealer, reason):
    with pytest.raises(IllegalAction, match=reason):
        Round(CLASSIC, deck, dealer)


def test_keeping_a_card_discards_the_next_and_discarding_it_takes_the_next():
    round = Round(TWO, TWO.deck, dealer=0)
    assert round.request()["card"] == "2C"
    assert trace_decisions(round, "keep discard") == "1:draw 0:draw"
    assert round.hands == [["5C"], ["2C"]]
    assert [round.view(seat)["discards"] for seat in (0, 1)] == [["4C"], ["3C"]]


def test_only_the_seat_that_draws_sees_the_top_card():
    assert "card" not in Round(TWO, TWO.deck, dealer=0).view(0)


def test_two_players_draw_until_each_holds_thirteen_and_then_bid():
    round = act(Round(TWO, TWO.deck, dealer=0), "keep " * 26)
    assert [len(hand) for hand in round.hands] == [13, 13]
    assert trace_decisions(round, "4 5 2C") == "1:bid 0:bid 1:play"


def test_a_draw_is_kept_or_discarded():
    with pytest.raises(IllegalAction, match="'keep' or 'discard', not 'pass'"):
        Round(TWO, TWO.deck).apply("pass")
