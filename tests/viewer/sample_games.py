"""Sample games, played by quick bots that between them do everything the viewer can show."""

import random
from functools import cache

from msgspec.structs import replace

from matches.clock import Clock
from matches.in_process import play_in_process
from matches.replay import Fault, GameResult, RoundRecord
from matches.settings import MatchSettings
from spades import Game, Rules

NAMES = ["ada", "bold-bidder", "cautious", "dealer.bot"]
# In a classic round, step 0 is the deal, 1 to 4 are bids, 5 to 56 are cards, and 57 is the score.
STEPS_PER_ROUND = 58


def make_strategy(seed, fails_at=None):
    """Make a bot that bids its high cards, tries nils, plays at random and notes its bids."""
    rng = random.Random(seed)

    def decide(request):
        kind, legal = request["type"], request["legal"]
        if (request["round"], kind) == fails_at:
            raise RuntimeError("a secret of the bot")
        high_cards = sum(card[0] in "AKB" or card in ("QS", "JS") for card in request["hand"])
        if kind in ("bid", "sure"):
            wanted = (
                0
                if high_cards < 2
                else high_cards + (3 if "talk" in request and kind == "bid" else 0)
            )
            return min(legal, key=lambda bid: abs(bid - wanted)), f"I count {high_cards} high cards"
        if kind == "maybe":
            return rng.choice(legal[:3])
        if kind == "nil":
            return "nil" if high_cards < 2 else "no"
        return rng.choice(legal)

    return decide


@cache
def play_board(name="classic", *options, seed="viewer", fails_at=None, names=tuple(NAMES)):
    """Return the replays of one board, by table. With `fails_at`, the second bot crashes there."""
    rules = Rules.named(name).with_options(["max_rounds=2", *options])
    bots = [
        (bot, make_strategy(position, fails_at if position == 1 else None))
        for position, bot in enumerate(names[: len(rules.sides)])
    ]
    return [
        game.replay
        for game in play_in_process(MatchSettings(rules, Clock(), seed), bots, range(1, 2))
    ]


def end_with_fault(replay, round_number, action_count):
    """Return a game of two sides as it would be if a bot had crashed after this many actions."""
    *finished, last = replay.rounds[:round_number]
    records = [*finished, RoundRecord(last.dealer, last.deck, last.actions[:action_count])]
    game = Game(replay.rules, records[0].dealer)
    for record in records:
        round = game.deal(record.deck)
        for action in record.actions:
            game.apply(action.action)
    message = f"The bot crashed. It could have chosen {round.legal_actions()}."
    fault = Fault(round.due, "crash", message, round_number, action_count, round.decision)
    game.forfeit(fault.seat)
    scores, ranks, reason = game.outcome()
    return replace(replay, rounds=records, result=GameResult([*scores], [*ranks], reason, [fault]))


def make_game_without_deal():
    """Return a game that ended because the bot in seat 1 did not start."""
    fault = Fault(
        1, "no_start", "The bot did not start. It wrote: a secret of the bot", 0, 0, "hello"
    )
    return replace(play_board()[0], rounds=[], result=GameResult([0, 0], [1, 2], "fault", [fault]))
