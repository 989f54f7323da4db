"""What a seat may know, in the protocol's own fields. Nothing else decides what is hidden."""

from collections.abc import Sequence
from typing import Any

from spades.bidding import may_bid_blind
from spades.exchange import received
from spades.position import Position
from spades.scoring import ScoreLine

Fields = dict[str, Any]

OPEN_TO_ALL = ("round", "bids", "nils", "blind", "contracts", "tricks", "history")


def seat_view(position: Position, seat: int) -> Fields:
    rules = position.rules
    view = {
        "seat": seat,
        "side": rules.side_of(seat),
        "round": position.number,
        "dealer": position.dealer,
        "hand": [*position.hands[seat]],
        "bids": [*position.bids],
        "nils": [*position.nils],
        "blind": sorted(position.blind),
        "contracts": [*position.contracts],
        "tricks": [*position.tricks],
        "leader": position.leader,
        "trick": [*position.trick],
        "history": [*position.history_fields],
        "spades_broken": position.spades_broken,
        "scores": [*position.scores],
        "bags": [*position.bags],
    }
    if rules.blind_nil != "off" and may_bid_blind(position, seat):
        view["hand"] = []
    if rules.team_bidding:
        view["talk"] = [[*said] for said in position.talk]
    if rules.has_exchange:
        view["passed"] = [*position.passed[seat]]
        view["received"] = [*received(position, seat)]
    if rules.has_draw:
        view["discards"] = [*position.discards[seat]]
    return view


def final_view(position: Position, lines: Sequence[ScoreLine]) -> Fields:
    view = seat_view(position, position.dealer)
    points = [line.points for line in lines]
    return {name: view[name] for name in OPEN_TO_ALL} | {
        "points": points,
        "scores": [score + points[side] for side, score in enumerate(position.scores)],
        "bags": [line.bags_after for line in lines],
    }
