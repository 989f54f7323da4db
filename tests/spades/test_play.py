import pytest

from spades import IllegalAction, Rules, Trick, winning_card
from tests.spades.positions import CLASSIC, act, deal, deal_and_bid, parse_cards, play_random_round

JOKERS = Rules(jokers=True)

# Seat 1 has no hearts, and seat 3 no clubs.
HANDS = (
    "234C 234D AKQJH 234S",
    "56789TC 567D 567AS",
    "JQKAC 89TD 234H 89TS",
    "JQKAD 56789TH JQKS",
)


@pytest.mark.parametrize(
    ("trick", "winner"),
    [
        ("5H KH 9H 2H", "KH"),
        ("5H AC AD 2H", "5H"),
        ("AH 2S KH AC", "2S"),
        ("AH 2S 3S KH", "3S"),
        ("9S AH TS 2S", "TS"),
        ("AS LS KS", "LS"),
        ("AH BS LS", "BS"),
    ],
)
def test_the_highest_spade_wins_or_else_the_highest_card_of_the_suit_led(trick, winner):
    assert winning_card(parse_cards(trick)) == winner


def test_whoever_takes_a_trick_leads_the_next():
    round = act(deal_and_bid(*HANDS), "2D 5D TD JD")
    assert round.history == [Trick(leader=0, cards=("2D", "5D", "TD", "JD"), winner=3)]
    assert (round.due, round.tricks, round.trick) == (3, [0, 0, 0, 1], [])


def test_a_seat_must_follow_suit():
    round = act(deal_and_bid(*HANDS), "2D")
    assert round.legal_actions() == parse_cards("567D")
    with pytest.raises(IllegalAction, match="must follow suit if it can: diamonds were led"):
        round.apply("AS")


def test_a_seat_that_cannot_follow_plays_anything_even_on_the_first_trick():
    assert act(deal_and_bid(*HANDS), "AH").legal_actions() == parse_cards(HANDS[1])


@pytest.mark.parametrize("card", ["AS", "2c", "10H", 3, None, ["2C"]])
def test_a_seat_plays_only_what_it_holds(card):
    with pytest.raises(IllegalAction, match="from its own hand"):
        deal_and_bid(*HANDS).apply(card)


def test_the_first_lead_may_not_be_a_spade():
    with pytest.raises(IllegalAction, match="The first lead may not be a spade"):
        deal_and_bid(*HANDS).apply("2S")


def test_a_discard_does_not_break_spades():
    with pytest.raises(IllegalAction, match="until they are broken"):
        act(deal_and_bid(*HANDS), "AH 5C 2H 5H  2S")


def test_trumping_breaks_spades():
    round = act(deal_and_bid(*HANDS), "AH 5S")
    assert round.spades_broken
    assert "AS" in act(round, "2H 5H").legal_actions()


def test_a_forced_spade_lead_is_allowed_on_the_first_trick_and_breaks_nothing():
    round = deal_and_bid("23456789TJQKAS", "BLS", rules=JOKERS)
    assert round.legal_actions() == parse_cards("23456789TJQKAS")
    act(round, "2S LS")
    for _ in range(2):
        round.apply(round.legal_actions()[0])
    assert (round.due, round.spades_broken) == (1, False)
    assert "BS" not in round.legal_actions()


def test_a_joker_must_follow_a_spade_lead():
    round = act(deal_and_bid("23456789TJQKAS", "LS", rules=JOKERS), "AS")
    assert round.legal_actions() == ["LS"]


def test_an_illegal_action_changes_nothing():
    round = act(deal_and_bid(*HANDS), "2D")
    before = vars(round.copy())
    with pytest.raises(IllegalAction):
        round.apply("5C")
    assert vars(round) == before


def test_a_finished_round_asks_nothing_more():
    round = play_random_round(CLASSIC, seed=1)
    assert (round.due, round.decision, round.legal_actions()) == (None, None, [])
    for refused in (lambda: round.apply("2C"), round.request):
        with pytest.raises(IllegalAction, match="The round is over"):
            refused()


def test_an_unfinished_round_has_no_score():
    with pytest.raises(IllegalAction, match="only after its last trick"):
        deal_and_bid().score_lines()


def test_a_request_has_the_protocols_fields():
    round = act(deal(*HANDS, number=2, scores=[61, -40], bags=[1, 0]), "3 0 5 4  2D 5D TD JD  5H")
    assert round.request() == {
        "type": "play",
        "legal": parse_cards("JQKAH"),
        "seat": 0,
        "side": 0,
        "round": 2,
        "dealer": 3,
        "hand": parse_cards("234C 34D JQKAH 234S"),
        "bids": [3, 0, 5, 4],
        "nils": [1],
        "blind": [],
        "contracts": [8, 4],
        "tricks": [0, 0, 0, 1],
        "leader": 3,
        "trick": ["5H"],
        "history": [{"leader": 0, "cards": ["2D", "5D", "TD", "JD"], "winner": 3}],
        "spades_broken": False,
        "scores": [61, -40],
        "bags": [1, 0],
    }
    assert round.view(0).items() <= round.request().items()


def test_the_end_of_a_round_has_the_protocols_fields():
    fields = "round bids nils blind tricks history contracts points scores bags"
    assert set(play_random_round(CLASSIC, seed=1).final_view()) == set(fields.split())
