"""The order of everything that is decided before the first lead."""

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

Question = tuple[int, Decision[Any]]


@lru_cache(maxsize=256)
def get_decision_order(rules: Rules, dealer: int) -> tuple[Question, ...]:
    """Each seat and decision that may come up, in order. The round skips those not asked."""
    order = rules.seats_from(dealer + 1)
    questions: list[Question] = []
    if rules.has_draw:
        questions += [(seat, Draw()) for seat in order] * rules.tricks
    if rules.team_bidding:
        order = order[0::2] + order[1::2]
        questions += [*_team_bidding(*order[:2]), *_team_bidding(*order[2:])]
    else:
        questions += [(seat, decision) for seat in order for decision in (Blind(), Bid())]
    if rules.blind_nil == "off":
        questions = [question for question in questions if not isinstance(question[1], Blind)]
    if rules.has_exchange:
        questions += _exchanges(rules, order)
    return tuple(questions)


def list_decision_types(rules: Rules) -> list[str]:
    """Return the types of request that these rules can produce, in their order within a round."""
    names = [decision.name for _, decision in get_decision_order(rules, dealer=0)]
    return [*dict.fromkeys(names), Play.name]


def _team_bidding(earlier: int, later: int) -> Iterator[Question]:
    for seat in earlier, later:
        yield from ((seat, Blind()), (seat, Sure()), (seat, Maybe()))
    yield from ((earlier, Nil()), (later, Nil()))
    yield from ((later, Contract()), (earlier, Contract()))


def _exchanges(rules: Rules, bidding_order: list[int]) -> Iterator[Question]:
    for bidder in bidding_order:
        if (partner := rules.partner_of(bidder)) is not None:
            yield from [(bidder, Pass())] * CARDS_EXCHANGED
            yield from [(partner, PassBack())] * CARDS_EXCHANGED
