"""Games between functions, for the tests that need no process."""

from random import Random

from hypothesis import strategies as st

from matches.clock import Clock
from matches.in_process import play_in_process
from matches.settings import MatchSettings
from spades import Rules


def play_casually(request):
    """Bid low and play at random. The same request always gets the same action."""
    legal = request["legal"]
    random = Random(repr(request))
    return random.choice(legal[:5] if request["type"] == "bid" else legal)


def failing_at(request_id):
    """Return a strategy that chooses an illegal action at this request."""
    return lambda request: "nonsense" if request["id"] == request_id else play_casually(request)


def play_games(*strategies, rules="classic", rounds=2, boards=range(1, 2), seed="test"):
    """Play the boards at every table. `play_casually` fills the sides that are left."""
    rules = Rules.named(rules) if isinstance(rules, str) else rules
    rules = rules.with_options([f"max_rounds={rounds}"])
    strategies = [*strategies, *[play_casually] * (len(rules.sides) - len(strategies))]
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
