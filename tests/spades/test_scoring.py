import pytest

from spades import Rules, score_side

BAGS = {"nil_tricks": "bags"}


def score(text, bags=0, **options):
    """Score side 0 from each member's bid/tricks. "B" is blind nil, and "-" no bid of one's own."""
    rules = Rules(**options)
    bids, tricks, blind = [1] * rules.seats, [0] * rules.seats, []
    for seat, member in zip(rules.sides[0], text.split(), strict=True):
        bid, taken = member.split("/")
        bids[seat] = int(bid) if bid.isdigit() else {"B": 0, "-": None}[bid]
        tricks[seat] = int(taken)
        blind += [seat] * (bid == "B")
    return score_side(rules, 0, bids, tricks, blind, bags)


CASES = {
    "partners' tricks are pooled": (score("5/1 1/5"), 60, 0),
    "an overtrick is a point and a bag": (score("3/4 3/5"), 63, 3),
    "a set side keeps its old bags": (score("5/4 3/3", bags=4), -80, 4),
    "nine bags are free": (score("2/3 2/2", bags=8), 41, 9),
    "the tenth bag costs a hundred": (score("4/5 3/4", bags=8), -28, 0),
    "bags beyond the tenth carry on": (score("2/5 2/4", bags=8), -55, 3),
    "a round can bring two penalties": (score("0/0 1/13", bags=8), -78, 0),
    "a nil adds to the contract": (score("6/6 0/0"), 160, 0),
    "a nil is made though the side is set": (score("7/5 0/0"), 30, 0),
    "a failed nil's tricks help the contract": (score("5/3 0/2"), -50, 0),
    "with nil_tricks=bags they are bags, even for a set side": (score("5/3 0/2", **BAGS), -148, 2),
    "with nil_tricks=bags they add to the partner's bags": (score("3/4 0/1", **BAGS), -68, 2),
    "with nil_tricks=bags they can be the tenth bag": (score("5/3 0/2", bags=9, **BAGS), -248, 1),
    "two nils made": (score("0/0 0/0", bags=5), 200, 5),
    "each nil is scored by itself": (score("0/3 0/0"), 3, 3),
    "two nils failed": (score("0/1 0/1"), -198, 2),
    "a blind nil made": (score("4/6 B/0"), 242, 2),
    "a blind nil failed": (score("4/4 B/2"), -158, 2),
    "a blind nil beside a plain one": (score("0/1 B/0"), 101, 1),
    "a contract beyond thirteen is set": (score("8/7 6/6"), -140, 0),
    "a partner without a bid is not nil": (score("-/0 6/7", team_bidding=True), 61, 1),
    "alone, a failed nil's tricks are bags": (score("0/4", table="solo"), -96, 4),
    "three players can make seventeen": (score("17/17", bags=2, table="three"), 170, 2),
    "two players score alike": (score("6/8", table="two"), 62, 2),
}


@pytest.mark.parametrize(("line", "points", "bags"), CASES.values(), ids=CASES)
def test_a_round_scores_by_the_table(line, points, bags):
    assert (line.points, line.bags_after) == (points, bags)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (score("4/5 3/4", bags=8), "bid 7, took 9: 70 + 2, tenth bag -100"),
        (score("5/4 3/3"), "bid 8, took 7: set -80"),
        (score("4/4 B/0"), "bid 4, took 4: 40, blind nil made +200"),
        (
            score("5/3 0/2", **BAGS),
            "bid 5, took 5 (3 for the contract): set -50 + 2, nil failed -100",
        ),
    ],
)
def test_a_score_line_shows_its_arithmetic(line, text):
    assert str(line) == text


def test_a_rounds_worth_charges_each_bag_ten_whenever_the_penalty_falls():
    assert {score("4/5 3/4", bags=bags).worth for bags in range(10)} == {70 + 2 - 20}
