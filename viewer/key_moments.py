"""The moments of a game that mattered: sets, nils, bag penalties and faults."""

from collections.abc import Iterator
from typing import NamedTuple

from matches.replay import Replay
from spades import NilResult, Round, score_side
from spades.scoring import BAG_PENALTY
from viewer import formatting
from viewer.frames import RoundFrames


class KeyMoment(NamedTuple):
    round: int
    step: int
    side: int
    title: str
    text: str
    good: bool = False
    fault: bool = False


def find_key_moments(replay: Replay, reels: list[RoundFrames]) -> list[KeyMoment]:
    return sorted(moment for reel in reels for moment in _of_round(replay, reel))


def _of_round(replay: Replay, reel: RoundFrames) -> Iterator[KeyMoment]:
    round = reel.round
    places = formatting.get_seat_directions(replay.rules)
    seats = [
        f"{name} ({at})" for name, at in zip(formatting.get_seat_names(replay), places, strict=True)
    ]
    for step, fault in reel.faults:
        side = replay.rules.side_of(fault.seat)
        title = f"Fault by {seats[fault.seat]}"
        yield KeyMoment(round.number, step, side, title, fault.message, fault=True)
    if not round.is_over:
        return

    for side, (name, line) in enumerate(
        zip(formatting.get_side_names(replay), round.score_lines(), strict=True)
    ):
        if not line.made:
            step = [reel.opening, *reel.trick_steps][_tricks_until_set(round, side)]
            title = formatting.use_minus_sign(f"Set, {line.contract_points}")
            text = f"{name} bid {line.contract} and took {line.counted}."
            yield KeyMoment(round.number, step, side, title, text)
        for nil in line.nils:
            yield _nil(reel, side, nil, seats[nil.seat])
        if line.penalties:
            title = f"Bag penalty, −{line.penalties * BAG_PENALTY}"
            text = f"{name} took {line.new_bags} more, on top of {line.bags_before}."
            yield KeyMoment(round.number, len(reel.frames) - 1, side, title, text)


def _nil(reel: RoundFrames, side: int, nil: NilResult, bidder: str) -> KeyMoment:
    round = reel.round
    kind = "Blind nil" if nil.blind else "Nil"
    title = formatting.use_minus_sign(f"{kind} {'made' if nil.made else 'broken'}, {nil.points:+}")
    if nil.made:
        text = f"{bidder} took no trick."
        return KeyMoment(round.number, reel.trick_steps[-1], side, title, text, good=True)
    first = [trick.winner for trick in round.history].index(nil.seat)
    text = f"{bidder} took trick {first + 1}."
    return KeyMoment(round.number, reel.trick_steps[first], side, title, text)


def _tricks_until_set(round: Round, side: int) -> int:
    """How many tricks were played before the side could no longer make its contract."""
    rules = round.rules
    bidder = next(seat for seat in rules.sides[side] if round.bids[seat])
    at_best = [rules.tricks * (seat == bidder) for seat in range(rules.seats)]
    for played, trick in enumerate(round.history):
        if not score_side(rules, side, round.bids, at_best).made:
            return played
        at_best[bidder] -= 1
        at_best[trick.winner] += 1
    return len(round.history)
