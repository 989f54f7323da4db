"""The referee's short cuts give the same bytes as the plain way."""

import random

from hypothesis import given
from hypothesis import strategies as st

from matches import protocol
from spades import Round
from tests.matches.games import any_rules


@given(any_rules(), st.integers(0, 2**32))
def test_a_request_brought_up_to_date_is_the_request_made_afresh(rules, seed):
    chance = random.Random(seed)
    round = Round(rules, rules.shuffled_deck(chance), chance.randrange(rules.seats))
    requests = protocol.Requests(round)
    while (seat := round.due) is not None:
        id, bank_ms = chance.randrange(999), chance.randrange(5000)
        afresh = protocol.encode_line(protocol.request(id, seat, round, bank_ms))
        assert protocol.encode_line(requests.make(id, seat, bank_ms)) == afresh
        round.apply(chance.choice(round.legal_actions()))


@given(st.lists(st.lists(st.dictionaries(st.text(), st.text()), min_size=1, max_size=4)))
def test_an_outbox_sends_each_line_once_and_in_order(batches):
    outbox = protocol.Outbox()
    for *held, last in batches:
        for message in held:
            outbox.hold(message)
        assert outbox.ending_with(last) == b"".join(map(protocol.encode_line, [*held, last]))
