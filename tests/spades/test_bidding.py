import pytest

from spades import IllegalAction, Round, Rules
from spades.decision_order import list_decision_types
from tests.spades.positions import CLASSIC, act, deal, parse_cards, trace_decisions

BLIND = Rules(blind_nil="always")
TEAM = Rules(team_bidding=True)
TEAM_BLIND = Rules(team_bidding=True, blind_nil="always")


def test_each_seat_bids_once_from_the_dealers_left():
    round = Round(CLASSIC, CLASSIC.deck, dealer=1)
    assert trace_decisions(round, "1 2 3 4") == "2:bid 3:bid 0:bid 1:bid"
    assert (round.due, round.decision) == (2, "play")
    assert (round.bids, round.contracts) == ([3, 4, 1, 2], [4, 6])


def test_a_contract_may_exceed_the_tricks_and_both_partners_may_bid_nil():
    round = act(deal(), "13 0 13 0")
    assert (round.contracts, round.nils) == ([26, 0], [1, 3])


def test_three_players_bid_up_to_seventeen():
    assert deal(rules=Rules(table="three")).legal_actions() == list(range(18))


@pytest.mark.parametrize("bid", [14, -1, "3", "pass", True, 2.5, None, [3]])
def test_a_bid_is_a_whole_number_up_to_thirteen(bid):
    with pytest.raises(IllegalAction, match=r"from 0 \(nil\) to 13"):
        deal().apply(bid)


def test_a_bid_of_three_point_zero_is_stored_as_three():
    round = deal()
    round.apply(3.0)
    assert repr(round.bids[0]) == "3"


def test_blind_nil_is_asked_before_the_hand_is_shown():
    round = deal(rules=BLIND)
    assert [round.view(seat)["hand"] for seat in range(4)] == [[]] * 4
    assert trace_decisions(round, "look") == "0:blind"
    assert [len(round.view(seat)["hand"]) for seat in range(4)] == [13, 0, 0, 0]


def test_a_side_has_one_blind_nil_at_most():
    round = deal(rules=BLIND)
    assert trace_decisions(round, "blind_nil look 3 4") == "0:blind 1:blind 1:bid 2:bid"
    assert (round.bids, round.nils, round.blind) == ([0, 3, 4, None], [0], (0,))


@pytest.mark.parametrize(
    ("table", "scores", "decision"),
    [
        ("partners", [0, 100], "blind"),
        ("partners", [1, 100], "bid"),
        ("partners", [-150, -50], "blind"),
        ("partners", [200, 0], "bid"),
        ("three", [50, 0, 150], "blind"),
        ("solo", [50, 149, 149, 149], "bid"),
    ],
)
def test_behind_means_a_hundred_behind_the_best_other_side(table, scores, decision):
    assert deal(rules=Rules(table=table, blind_nil="behind"), scores=scores).decision == decision


def test_the_blind_bidder_passes_two_cards_and_gets_any_two_back():
    round = act(deal("AKS", "", "2H", rules=BLIND), "blind_nil look 3 4 look 3")
    assert trace_decisions(round, "AS KS 2H KS") == "0:pass 0:pass 2:pass 2:pass"
    assert set(parse_cards("KS 2H")) < set(round.hands[0])
    assert "AS" in round.hands[2]
    assert (round.view(0)["passed"], round.view(0)["received"]) == (["AS", "KS"], ["2H", "KS"])
    assert (round.view(1)["passed"], round.view(1)["received"]) == ([], [])
    assert (round.due, round.decision) == (0, "play")


def test_a_card_cannot_be_passed_twice():
    round = act(deal("AS", rules=BLIND), "blind_nil look 3 4 look 3 AS")
    with pytest.raises(IllegalAction, match="from its own hand, and 'AS' is not in it"):
        round.apply("AS")


def pass_cards(round):
    seats = []
    while round.decision == "pass":
        seats.append(round.due)
        round.apply(round.legal_actions()[0])
    return seats


def test_with_two_blind_nils_the_earlier_bidders_side_exchanges_first():
    round = act(deal(rules=BLIND), "look 3 blind_nil blind_nil 3")
    assert pass_cards(round) == [1, 1, 3, 3, 2, 2, 0, 0]


def test_in_team_bidding_the_side_that_bid_first_exchanges_first():
    round = act(deal(rules=TEAM_BLIND), "look 3 1 blind_nil no 4  blind_nil 3 1 no 4")
    assert pass_cards(round) == [2, 2, 0, 0, 1, 1, 3, 3]


@pytest.mark.parametrize(
    ("options", "bidding"),
    [
        ({"blind_nil_pass": False}, "blind_nil look 3 4 look 3"),
        ({"table": "solo"}, "blind_nil blind_nil look 4 look 3"),
    ],
)
def test_there_is_no_exchange_when_it_is_off_or_there_is_no_partner(options, bidding):
    round = act(deal(rules=Rules(blind_nil="always", **options)), bidding)
    assert round.decision == "play"
    assert "passed" not in round.request()


def test_one_side_talks_and_bids_before_the_other():
    round = deal(rules=TEAM)
    assert (
        trace_decisions(round, "2 1 3 2 no no 6")
        == "0:sure 0:maybe 2:sure 2:maybe 0:nil 2:nil 2:bid"
    )
    assert round.request()["talk"] == [[2, 1], [None, None], [3, 2], [None, None]]
    assert (
        trace_decisions(round, "1 1 4 0 no no 5")
        == "1:sure 1:maybe 3:sure 3:maybe 1:nil 3:nil 3:bid"
    )
    assert (round.bids, round.contracts) == ([None, None, 6, 5], [6, 5])


def test_sure_and_maybe_tricks_add_up_to_thirteen_at_most():
    round = deal(rules=TEAM)
    with pytest.raises(IllegalAction, match="Sure tricks must be a whole number from 0 to 13"):
        round.apply(14)
    assert act(round, "11").legal_actions() == [0, 1, 2]
    with pytest.raises(IllegalAction, match="from 0 to 2, not 3"):
        round.apply(3)


@pytest.mark.parametrize(
    ("nils", "next_decision"), [("nil no", "2:bid"), ("no nil", "0:bid"), ("nil nil", "1:sure")]
)
def test_the_later_partner_who_is_not_nil_bids_the_contract(nils, next_decision):
    assert trace_decisions(act(deal(rules=TEAM), f"1 1 1 1 {nils}"), "4") == next_decision


def test_a_joint_contract_is_at_least_one():
    with pytest.raises(IllegalAction, match="from 1 to 13, not 0"):
        act(deal(rules=TEAM), "1 1 1 1 no no 0")


def test_a_blind_bidder_neither_talks_nor_is_asked_about_nil():
    round = deal(rules=TEAM_BLIND)
    assert (
        trace_decisions(round, "blind_nil 4 1 no 5 look")
        == "0:blind 2:sure 2:maybe 2:nil 2:bid 1:blind"
    )


@pytest.mark.parametrize(
    ("rules", "types"),
    [
        (CLASSIC, "bid play"),
        (Rules(table="two"), "draw bid play"),
        (Rules(table="solo", blind_nil="behind"), "blind bid play"),
        (Rules(blind_nil="always", blind_nil_pass=False), "blind bid play"),
        (BLIND, "blind bid pass play"),
        (TEAM, "sure maybe nil bid play"),
        (TEAM_BLIND, "blind sure maybe nil bid pass play"),
    ],
)
def test_the_decision_types_of_a_rule_set_are_listed_in_order(rules, types):
    assert list_decision_types(rules) == types.split()
