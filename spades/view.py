"""What a seat may know, in the protocol's own fields. Nothing else decides what is hidden."""

from collections.abc import Sequence
from typing import Any

from spades.bidding import may_bid_blind
from spades.exchange import received
from spades.position import Position
from spades.scoring import ScoreLine

Fields = dict[str, Any]


def seat_view(position: Position, seat: int) -> Fields:
    rules = position.rules
    view = {
        "seat": seat,
        "side": rules.side_of(seat),
        "dealer": position.dealer,
        "hand": [] if may_bid_blind(position, seat) else position.hands[seat].copy(),
        **_record(position),
        "leader": position.leader,
        "trick": position.trick.copy(),
        "spades_broken": position.spades_broken,
        "scores": list(position.scores),
        "bags": list(position.bags),
    }
    if rules.team_bidding:
        view["talk"] = [list(said) for said in position.talk]
    if rules.has_exchange:
        view["passed"] = list(position.passed[seat])
        view["received"] = list(received(position, seat))
    if rules.has_draw:
        view["discards"] = list(position.discards[seat])
    return view


def final_view(position: Position, lines: Sequence[ScoreLine]) -> Fields:
    return {
        **_record(position),
        "points": [line.points for line in lines],
        "scores": [score + line.points for score, line in zip(position.scores, lines, strict=True)],
        "bags": [line.bags_after for line in lines],
    }


def _record(position: Position) -> Fields:
    """The bids and the finished tricks, which are open to all."""
    return {
        "round": position.number,
        "bids": position.bids.copy(),
        "nils": position.nils.copy(),
        "blind": sorted(position.blind),
        "contracts": position.contracts.copy(),
        "tricks": position.tricks.copy(),
        "history": [
            {"leader": leader, "cards": [*cards], "winner": winner}
            for leader, cards, winner in position.history
        ],
    }
