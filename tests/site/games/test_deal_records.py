import pytest

from arena.games import lifecycle
from arena.games.deal_records import decode_deals, encode_deals
from arena.games.models import Game
from spades import RULE_SETS, Rules
from spades.game import RoundResult
from spades.scoring import score_side
from tests.site import factories


def test_a_deal_takes_two_characters_a_seat():
    deals = [RoundResult((3, 0, 4, 2), (4, 0, 5, 4), (1,)), RoundResult((None, 17), (0, 13), ())]
    assert encode_deals(deals) == "3*424054 -h0d"
    assert decode_deals("3*424054 -h0d") == deals


@pytest.mark.parametrize(
    "options",
    [
        *(rules.to_dict() for rules in RULE_SETS.values()),
        {"blind_nil": "always", "team_bidding": True},
    ],
    ids=[*RULE_SETS, "blind team"],
)
def test_the_stored_bids_and_tricks_give_each_deals_points(db, client, options):
    rules = Rules.from_dict(options | {"max_rounds": 3})
    bots = [factories.make_bot("shark")] * len(rules.sides)
    strategies = [factories.make_random_strategy(side) for side in range(len(bots))]
    match = factories.play_match(factories.make_match(*bots, rules=rules), strategies=strategies)
    games = client.get(f"/api/v1/matches/{match.pk}/games/").json()["results"]
    assert len(games) == len(bots)
    for game in games:
        assert len(game["deals"]) == game["rounds"] > 0
        for deal, points in zip(game["deals"], game["deal_points"], strict=True):
            for side, seats in enumerate(rules.sides):
                line = score_side(rules, side, deal["bids"], deal["tricks"], deal["blind"])
                assert line.worth == points[game["seating"][seats[0]]]
                assert [nil.seat for nil in line.nils] == [s for s in deal["nils"] if s in seats]


def test_deals_are_null_until_the_match_is_over_and_for_an_old_game(db, client):
    match = factories.make_match(*[factories.make_bot("shark")] * 2, open_ended=True)
    factories.play_match(match)
    path = f"/api/v1/matches/{match.pk}/games/1/0/"
    assert client.get(path).json()["deals"] is None
    lifecycle.finish_match(match)
    assert client.get(path).json()["deals"][0]["bids"].count(13) == 2
    Game.objects.update(deal_records=None)
    assert client.get(path).json()["deals"] is None
