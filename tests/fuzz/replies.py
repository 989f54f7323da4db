"""Fuzzes the reading of replies. Needs atheris.

python -m tests.fuzz.replies -max_total_time=300
"""

import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["matches", "json"]):
    from matches import faults
    from matches.replay import ActionDetail
    from matches.replies import NOTE_LENGTH, is_reply, read_reply

import msgspec

REQUESTS = [
    {"type": "bid", "id": 1, "legal": [0, 1, 13]},
    {"type": "play", "id": 7, "legal": ["TH", "AS"]},
]
SAMPLES = [
    b'{"id":1,"action":13}',
    b'\xef\xbb\xbf { "id": 1.0, "action": 1e0, "note": [1, {"a": null}] }\r',
    b'{"note":"\\ud83c\\udca1 \xc3\xb8\\n","action":"AS","id":7,"more":true}',
    b"{'id': 7, 'action': 'AS'}",
]


def try_line(line):
    for request in REQUESTS:
        if not is_reply(line):
            faults.get_stray_line_hint(faults.quote_line(line), request)
            continue
        try:
            action, note = read_reply(line, request["id"], request["legal"])
        except faults.BotFault as fault:
            assert fault.kind in ("bad_reply", "illegal_action")
            assert b"\0" not in fault.message(request).encode()
            continue
        # Python's own parser must agree on every reply that is accepted.
        plain = json.loads(line.decode("utf-8-sig", errors="replace"), parse_int=float)
        assert (plain["id"], plain["action"]) == (request["id"], action)
        assert type(action) is type(request["legal"][0])
        assert note is None or (len(note) <= NOTE_LENGTH and "\0" not in note)
        msgspec.json.encode(ActionDetail(0, note))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(SAMPLES):
            Path(corpus, str(number)).write_bytes(sample)
        atheris.Setup([*sys.argv, "-max_len=8000", "-timeout=10", corpus], try_line)
        atheris.Fuzz()
