"""Which decisions a rule set has, and the order of those that come before the first lead."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from spades.bidding import Bid, Blind
from spades.decision import Decision
from spades.draw import Draw
from spades.exchange import CARDS_EXCHANGED, Pass, PassBack
from spades.play import Play
from spades.rules import Rules
from spades.team_bidding import Contract, Maybe, Nil, Sure

Turn = tuple[int, Decision[Any]]  # A seat, and what it decides.


@lru_cache(maxsize=256)
def get_decision_order(rules: Rules, dealer: int) -> tuple[Turn, ...]:
    """Return every turn that may come before the first lead, in order.

    A round skips the turns for which `Decision.is_asked` is false.
    """
    order = rules.seats_from(dealer + 1)
    turns: list[Turn] = []
    if rules.has_draw:
        turns += [(seat, Draw()) for seat in order] * rules.tricks
    if rules.team_bidding:
        # One side finishes its bidding before the other begins.
        order = order[0::2] + order[1::2]
        turns += [*_get_team_bidding_turns(*order[:2]), *_get_team_bidding_turns(*order[2:])]
    else:
        turns += [(seat, decision) for seat in order for decision in (Blind(), Bid())]
    if rules.blind_nil == "off":
        turns = [(seat, decision) for seat, decision in turns if not isinstance(decision, Blind)]
    if rules.has_exchange:
        turns += _get_exchange_turns(rules, order)
    return tuple(turns)


def list_decision_types(rules: Rules) -> list[str]:
    """Return the types of request that these rules can produce, in their order within a round."""
    names = [decision.name for _, decision in get_decision_order(rules, dealer=0)]
    return [*dict.fromkeys(names), Play.name]


def _get_team_bidding_turns(earlier: int, later: int) -> Iterator[Turn]:
    for seat in earlier, later:
        yield from ((seat, Blind()), (seat, Sure()), (seat, Maybe()))
    yield from ((earlier, Nil()), (later, Nil()))
    yield from ((later, Contract()), (earlier, Contract()))


def _get_exchange_turns(rules: Rules, bidding_order: list[int]) -> Iterator[Turn]:
    for bidder in bidding_order:
        if (partner := rules.partner_of(bidder)) is not None:
            yield from [(bidder, Pass())] * CARDS_EXCHANGED
            yield from [(partner, PassBack())] * CARDS_EXCHANGED
