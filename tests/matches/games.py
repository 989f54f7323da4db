"""Games between functions, for the tests that need no process."""

import random

from hypothesis import strategies as st

from matches.clock import Clock
from matches.in_process import play_in_process
from matches.settings import MatchSettings
from spades import Rules


def casual(request):
    """Bids low and plays at random, but always alike when asked the same."""
    legal = request["legal"]
    chance = random.Random(repr(request))
    return chance.choice(legal[:5] if request["type"] == "bid" else legal)


def failing_at(request_id):
    return lambda request: "nonsense" if request["id"] == request_id else casual(request)


def play_games(*strategies, rules="classic", rounds=2, boards=range(1, 2), seed="test"):
    """`casual` fills the sides that are left."""
    rules = Rules.named(rules) if isinstance(rules, str) else rules
    rules = rules.with_options([f"max_rounds={rounds}"])
    strategies = [*strategies, *[casual] * (len(rules.sides) - len(strategies))]
    bots = [(f"bot{number}", strategy) for number, strategy in enumerate(strategies)]
    return list(play_in_process(MatchSettings(rules, Clock(), seed), bots, boards))


@st.composite
def any_rules(draw):
    table = draw(st.sampled_from(["partners", "partners", "solo", "three", "two"]))
    return Rules(
        table=table,
        blind_nil="off" if table == "two" else draw(st.sampled_from(["off", "behind", "always"])),
        blind_nil_pass=draw(st.booleans()),
        team_bidding=table == "partners" and draw(st.booleans()),
        jokers=draw(st.booleans()),
        nil_tricks=draw(st.sampled_from(["count", "bags"])),
    )
