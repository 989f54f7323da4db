"""Builds the replay of a finished table. It is as valid as that of a match."""

from copy import copy

from arena.tables.models import Table
from matches import deals, seating
from matches.replay import BotLimits, GameResult, MatchSeed, Replay, RoundRecord, Seat
from matches.tables.game import TableGame


def build_replay(table: Table, game: TableGame) -> Replay:
    """Return the replay without notes. A replaced bot has no fault in it, since play went on."""
    rules, outcome = game.rules, game.game.outcome()
    assert outcome is not None
    # Each seat counts as a bot of its own, numbered as at the first table of a match.
    bots = seating.seating(rules, rules.seats, table.board, 0)
    seats = [
        Seat(
            name=seat.name,
            bot=bots[seat.number],
            seed=deals.bot_seed(table.seed, table.board, seat.number),
            version=seat.version_number,
        )
        for seat in table.seats.all()
    ]
    rounds = []
    for round in game.rounds:
        ending = round.final_view()
        moves = [copy(move) for move in game.moves[game.get_round_slice(round.number)]]
        deck = game.get_deck(round.number)
        rounds.append(RoundRecord(round.dealer, deck, moves, ending["scores"], ending["bags"]))
    return Replay(
        rules=rules,
        board=table.board,
        table=0,
        match=MatchSeed(table.seed, deals.seed_hash(table.seed)),
        clock=table.clock,
        limits=BotLimits(table.memory_mb),
        start_seconds=table.start_seconds,
        sides=[list(side) for side in rules.sides],
        seats=seats,
        rounds=rounds,
        result=GameResult(list(outcome.scores), list(outcome.ranks), outcome.reason, []),
    )
