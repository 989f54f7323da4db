"""The bytes that the referee sends."""

from random import Random

from hypothesis import given
from hypothesis import strategies as st

from matches import protocol
from spades import Round
from tests.matches.games import any_rules

# Characters that JSON escapes, and some of each length in UTF-8.
TEXT = st.text('a "\\\n\r\0ø€🂡')


@given(any_rules(), st.integers(0, 2**32))
def test_a_request_is_the_seats_view_after_the_referees_own_fields(rules, seed):
    random = Random(seed)
    round = Round(rules, rules.shuffled_deck(random), random.randrange(rules.seats))
    released = protocol.Requests(round)
    while (seat := round.due) is not None:
        id, bank_ms = random.randrange(999), random.randrange(5000)
        own = {"type": round.decision, "id": id, "legal": round.legal_actions(), "bank_ms": bank_ms}
        expected = protocol.encode_line(own | round.view(seat))
        assert protocol.encode_line(protocol.request(id, seat, round, bank_ms)) == expected
        assert protocol.encode_line(released.make(id, seat, bank_ms)) == expected
        round.apply(random.choice(round.legal_actions()))


@given(st.lists(st.lists(st.dictionaries(TEXT, TEXT), min_size=1, max_size=4)))
def test_an_outbox_sends_each_line_once_and_in_order(batches):
    outbox = protocol.Outbox()
    for *held, last in batches:
        for message in held:
            outbox.hold(message)
        assert outbox.ending_with(last) == b"".join(map(protocol.encode_line, [*held, last]))
