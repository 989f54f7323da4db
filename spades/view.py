"""What a seat may see, as the protocol's fields. No other code decides what is hidden."""

from collections.abc import Sequence
from typing import Any

from spades.bidding import may_bid_blind
from spades.draw import Draw
from spades.exchange import get_received_cards
from spades.scoring import ScoreLine
from spades.state import RoundState

Fields = dict[str, Any]

# The fields of a view that `round_end` repeats. They are the same for every seat.
ROUND_END_FIELDS = ("round", "bids", "nils", "blind", "contracts", "tricks", "history")


def build_seat_view(state: RoundState, seat: int, decision: str | None = None) -> Fields:
    """Return all that the seat may see. `decision` is what it is being asked now, if anything."""
    rules = state.rules
    view = {
        "seat": seat,
        "side": rules.side_of(seat),
        "round": state.number,
        "dealer": state.dealer,
        "hand": [*state.hands[seat]],
        "bids": [*state.bids],
        "nils": [*state.nils],
        "blind": sorted(state.blind),
        "contracts": [*state.contracts],
        "tricks": [*state.tricks],
        "leader": state.leader,
        "trick": [*state.trick],
        "history": [*state.history_fields],
        "spades_broken": state.spades_broken,
        "scores": [*state.scores],
        "bags": [*state.bags],
    }
    if may_bid_blind(state, seat):
        view["hand"] = []
    if rules.team_bidding:
        view["talk"] = [[*said] for said in state.talk]
    if rules.has_exchange:
        view["passed"] = [*state.passed[seat]]
        view["received"] = [*get_received_cards(state, seat)]
    if rules.has_draw:
        view["discards"] = [*state.discards[seat]]
    if decision == Draw.name:
        view["card"] = state.stock[0]
    return view


def build_final_view(state: RoundState, lines: Sequence[ScoreLine]) -> Fields:
    """Return what every seat may see of a finished round, with the new scores."""
    view = build_seat_view(state, state.dealer)
    points = [line.points for line in lines]
    return {name: view[name] for name in ROUND_END_FIELDS} | {
        "points": points,
        "scores": [score + points[side] for side, score in enumerate(state.scores)],
        "bags": [line.bags_after for line in lines],
    }
