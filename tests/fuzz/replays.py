"""Fuzzes the reading and checking of replays. Needs atheris.

python -m tests.fuzz.replays -max_total_time=300
"""

import gzip
import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["matches", "spades"]):
    from matches.protocol import rebuild_requests
    from matches.replay import ReplayError, decode, encode, redacted
    from matches.summary import summarise
    from spades import RULE_SETS, Rules
    from tests.matches.games import failing_at, play_games

ODD_VALUES = [
    *(None, True, False, -1, 0, 1, 2, 3, 4, 13, 2**53, 2**63, 10**30, 1.0, 0.5, 1e308),
    *("", "AS", "BS", "play", "hello", "nil", "crash", "solo", "\0", "\ud800", "x" * 99),
    *([], [[]], [0], {}, {"ms": 9999}, {"note": "hm"}),
]


def try_file(data):
    try:
        replay = decode(data)
    except ReplayError as error:
        assert len(str(error).encode(errors="replace")) < 2000
        return
    assert decode(encode(replay)) == replay
    encode(redacted(replay, {0}))
    for seat in (0, 1):
        with suppress(ReplayError):
            rebuild_requests(replay, seat)
    with suppress(ReplayError):
        summarise(replay)


def walk_json(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from walk_json(node[key])


def mutate(data, max_size, seed):
    """Change a JSON value most of the time, because changed bytes are seldom valid JSON."""
    random = Random(seed)
    with suppress(ValueError, TypeError, IndexError, RecursionError):
        if random.random() < 0.7:
            tree = json.loads(data)
            places = list(walk_json(tree))
            named = [place for place in places if isinstance(place[1], str)]
            node, key = random.choice(random.choice([places, named]))
            other, other_key = random.choice(places)
            if random.random() < 0.2:
                del node[key]
            else:
                node[key] = random.choice([random.choice(ODD_VALUES), other[other_key]])
            return json.dumps(tree, separators=(",", ":")).encode()[:max_size]
    return atheris.Mutate(data, max_size)


def make_samples():
    for rules in [*RULE_SETS.values(), Rules(blind_nil="always", team_bidding=True)]:
        for failure in (3, 99):
            replay = encode(play_games(failing_at(failure), rules=rules, rounds=1)[0].replay)
            yield replay
    yield gzip.compress(replay)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(make_samples()):
            Path(corpus, str(number)).write_bytes(sample)
        limits = ["-max_len=20000", "-timeout=10", "-rss_limit_mb=1024"]
        atheris.Setup([*sys.argv, *limits, corpus], try_file, custom_mutator=mutate)
        atheris.Fuzz()
