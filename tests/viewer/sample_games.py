"""Really played games, by quick bots that between them do all that the viewer can show."""

import random
from functools import cache

from msgspec.structs import replace

from matches.clock import Clock
from matches.in_process import play_in_process
from matches.replay import Fault, GameResult
from matches.settings import MatchSettings
from spades import Rules

NAMES = ["ada", "bold-bidder", "cautious", "dealer.bot"]


def strategy(seed, fails_at=None):
    """Bids near its high cards, tries nils, and plays at random. It notes why it bid."""
    chance = random.Random(seed)

    def decide(request):
        kind, legal = request["type"], request["legal"]
        if (request["round"], kind) == fails_at:
            raise RuntimeError("a secret of the bot")
        strong = sum(card[0] in "AKB" or card in ("QS", "JS") for card in request["hand"])
        if kind in ("bid", "sure"):
            wanted = 0 if strong < 2 else strong + (3 if "talk" in request and kind == "bid" else 0)
            return min(legal, key=lambda bid: abs(bid - wanted)), f"I count {strong} high cards"
        if kind == "maybe":
            return chance.choice(legal[:3])
        if kind == "nil":
            return "nil" if strong < 2 else "no"
        return chance.choice(legal)

    return decide


@cache
def play_board(name="classic", *options, seed="viewer", fails_at=None, names=tuple(NAMES)):
    """The replays of one board, by table. With `fails_at`, the second bot crashes there."""
    rules = Rules.named(name).with_options(["max_rounds=2", *options])
    bots = [
        (bot, strategy(place, fails_at if place == 1 else None))
        for place, bot in enumerate(names[: len(rules.sides)])
    ]
    return [
        game.replay
        for game in play_in_process(MatchSettings(rules, Clock(), seed), bots, range(1, 2))
    ]


def silent_board():
    """A game in which seat 1 never answered its greeting."""
    fault = Fault(
        1, "no_start", "The bot did not start. It wrote: a secret of the bot", 0, 0, "hello"
    )
    return replace(play_board()[0], rounds=[], result=GameResult([0, 0], [1, 2], "fault", [fault]))
