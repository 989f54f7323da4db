from collections import Counter

import pytest
from scipy.stats import chisquare

from matches import deals, seating
from spades import RULE_SETS, Rules
from tests.support import ROOT

VECTOR = (
    "TS TC 3H 2H 6S 4H 4S 4D 2D JH JC QD 6C JD KS 5H 8H 5C TD 9C 6D AS 7C 8S 6H 7H "
    "9H AH 7S QH TH 8C 7D KD 4C 8D AC 5S AD 2C 3D 9S KC KH 5D 2S QS 3S JS QC 3C 9D"
)


def test_the_deals_of_a_seed_never_change():
    assert " ".join(deals.deck("spar", 1, 1, Rules())) == VECTOR
    assert [deals.first_dealer("spar", board, Rules()) for board in (1, 2, 3, 4)] == [3, 0, 1, 0]
    assert [deals.bot_seed("spar", 1, seat) for seat in (0, 1)] == [945940740, 2017448263]
    assert deals.seed_hash("abc").startswith("ba7816bf8f01cfea414140de5dae2223")


def test_the_function_in_the_manual_deals_as_the_referee_does(capsys):
    manual = (ROOT / "docs" / "protocol.md").read_text()
    code, printed = manual.split("## Deals")[1].split("```")[1:4:2]
    names = {}
    exec(code.removeprefix("python"), names)
    assert capsys.readouterr().out.split() == printed.split() == VECTOR.split()
    assert names["deck"]("blåbær", 12, 34) == deals.deck("blåbær", 12, 34, Rules())


def test_seed_board_and_round_each_change_the_deck():
    keys = [("a", 1, 1), ("b", 1, 1), ("a", 2, 1), ("a", 1, 2), ("a", 11, 1), ("a", 1, 11)]
    assert len({tuple(deals.deck(*key, Rules())) for key in keys}) == len(keys)


@pytest.mark.parametrize("card", ["2C", "AS"])
def test_a_card_is_equally_likely_at_every_position(card):
    places = Counter(deals.deck("even", board, 1, Rules()).index(card) for board in range(2600))
    assert len(places) == 52
    assert chisquare(list(places.values())).pvalue > 0.01


def test_a_new_seed_has_256_bits():
    assert len(bytes.fromhex(deals.new_seed())) == 32
    assert deals.new_seed() != deals.new_seed()


def test_each_table_moves_every_bot_one_seat_on():
    assert [seating.seating(Rules(), 2, 1, table) for table in (0, 1)] == [
        [0, 1, 0, 1],
        [1, 0, 1, 0],
    ]
    assert seating.seating(Rules(), 4, 7, 1) == [3, 0, 1, 2]
    assert seating.seating(Rules.named("three"), 3, 1, 2) == [1, 2, 0]


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_on_every_board_every_bot_holds_every_sides_cards(rules):
    sides = len(rules.sides)
    for board in range(1, 8):
        tables = [seating.seating(rules, sides, board, table) for table in seating.tables(rules)]
        for seat in range(rules.seats):
            assert sorted(table[seat] for table in tables) == list(range(sides))


@pytest.mark.parametrize(("name", "orders"), [("three", 2), ("solo", 6)])
def test_successive_boards_go_through_every_circular_order(name, orders):
    rules = Rules.named(name)
    seen = [tuple(seating.seating(rules, rules.seats, board, 0)) for board in range(1, 13)]
    assert all(order[0] == 0 for order in seen)
    assert len(set(seen[:orders])) == orders
    assert seen == seen[:orders] * (12 // orders)


def test_a_number_of_bots_that_cannot_be_seated_is_refused():
    with pytest.raises(
        seating.SeatingError, match=r"2 bots \(one per side\) or 4 \(one per seat\)"
    ):
        seating.lineup(Rules(), 3)


def test_changing_a_deck_does_not_change_the_deck_of_the_next_table():
    first = deals.deck("seed", 1, 1, Rules())
    expected = first.copy()
    first.reverse()
    assert deals.deck("seed", 1, 1, Rules()) == expected
