import pytest
from hypothesis import given
from hypothesis import strategies as st

from matches.faults import BotFault, describe_fault
from matches.replies import is_reply, read_reply
from spades.decision_order import list_decision_types
from tests.spades.positions import ALL_VARIANTS

BIDS, CARDS = [0, 1, 2], ["TH", "AS"]


@pytest.mark.parametrize("line", [b'{"', b'  {\t "id"', b'\xef\xbb\xbf{"id":1}\r'])
def test_a_reply_begins_with_a_brace_and_a_quote(line):
    assert is_reply(line)


@pytest.mark.parametrize("line", [b"", b"{}", b"{'id': 1}", b'[{"id":1}]', b'> {"id":1}', b"\xff"])
def test_any_other_line_is_for_the_log(line):
    assert not is_reply(line)


@pytest.mark.parametrize(
    ("note", "kept"),
    [
        (b'"fine"', "fine"),
        (b'""', None),
        (b"null", None),
        (b"0.75", "0.75"),
        (b"NaN", "nan"),
        (b'{"a": 1}', None),
        (b'"caf\xe9"', "caf\ufffd"),
        (b'"half \\ud83d"', "half \ufffd"),
        (b'"nul \\u0000"', "nul \ufffd"),
        (b'"' + "🂡".encode() * 201 + b'"', "🂡" * 200),
    ],
)
def test_a_bad_note_is_never_a_fault(note, kept):
    assert read_reply(b'{"id":7,"action":1e0,"note":%s}' % note, 7, BIDS) == (1, kept)


@pytest.mark.parametrize(
    ("line", "legal", "kind", "expected"),
    [
        (b'{"id":true,"action":1}', BIDS, "bad_reply", "as a number"),
        (b'{"id":"1","action":1}', BIDS, "bad_reply", "as a number"),
        (b'{"id":null,"action":1}', BIDS, "bad_reply", "never to other messages"),
        (b'{"action":1}', BIDS, "bad_reply", "stderr"),
        (b'{"id":1,"action":1}{"id":1,"action":1}', BIDS, "bad_reply", "column 20"),
        (b'{"id":1,"action":' + b"[" * 60_000, BIDS, "bad_reply", "not JSON"),
        (b'{"id":1,"action":' + b"9" * 60_000 + b"}", BIDS, "bad_reply", "not JSON"),
        (b'{"id":1,"action":true}', BIDS, "illegal_action", "Choose"),
        (b'{"id":1,"action":false}', BIDS, "illegal_action", "Choose"),
        (b'{"id":1,"action":1.5}', BIDS, "illegal_action", "Choose"),
        (b'{"id":1,"action":null}', BIDS, "illegal_action", "Choose"),
        (b'{"id":1,"action":["AS"]}', CARDS, "illegal_action", "Choose"),
        (b'{"id":1,"action":"10h"}', CARDS, "illegal_action", "T for ten"),
        (b'{"id":1,"action":0}', CARDS, "illegal_action", "not its index"),
    ],
    ids=lambda value: value[:40] if isinstance(value, bytes) else "",
)
def test_a_wrong_reply_is_a_fault_with_a_hint(line, legal, kind, expected):
    with pytest.raises(BotFault) as caught:
        read_reply(line, 1, legal)
    message = caught.value.message({"type": "bid", "id": 1, "legal": legal})
    assert caught.value.kind == kind
    assert expected in message
    assert len(message) < 600


@given(st.sampled_from([b'{"', b'{"id":1,"action":', b'{"id":1,"action":2,"note":"']), st.binary())
def test_any_bytes_give_a_legal_action_or_a_fault_that_can_be_stored(opening, rest):
    try:
        action, note = read_reply(opening + rest + b'"}', 1, BIDS)
        assert action in BIDS
        assert b"\0" not in (note or "").encode()
    except BotFault as fault:
        assert b"\0" not in fault.reply.encode()


def test_every_kind_of_decision_has_its_own_wording_in_a_fault():
    types = {"hello", *(name for rules in ALL_VARIANTS for name in list_decision_types(rules))}
    sentences = {describe_fault("crash", name) for name in [*types, "an unknown type"]}
    assert len(sentences) == len(types) + 1 == 10
