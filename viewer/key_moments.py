"""Finds the key moments of a game: set contracts, nils, bag penalties and faults."""

from collections.abc import Iterator
from typing import NamedTuple

from matches.replay import Replay
from matches.wording import pluralise
from spades import NilResult, Round, ScoreLine, score_side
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


def find_key_moments(replay: Replay, rounds: list[RoundFrames]) -> list[KeyMoment]:
    return sorted(moment for frames in rounds for moment in _find_in_round(replay, frames))


def _find_in_round(replay: Replay, round_frames: RoundFrames) -> Iterator[KeyMoment]:
    round = round_frames.round
    names, directions = (
        formatting.get_seat_names(replay),
        formatting.get_seat_directions(round.rules),
    )
    seats = [f"{name} ({direction})" for name, direction in zip(names, directions, strict=True)]
    for step, fault in round_frames.faults:
        side = replay.rules.side_of(fault.seat)
        title = f"Fault by {seats[fault.seat]}"
        yield KeyMoment(round.number, step, side, title, fault.message, fault=True)
    if not round.is_over:
        return

    side_names = formatting.get_side_names(replay)
    for side, line in enumerate(round.score_lines()):
        if not line.made:
            yield _describe_set(round_frames, side, line, side_names[side])
        for nil in line.nils:
            yield _describe_nil(round_frames, side, nil, seats[nil.seat])
        if line.penalties:
            yield _describe_bag_penalty(round_frames, side, line, side_names[side])


def _describe_set(round_frames: RoundFrames, side: int, line: ScoreLine, name: str) -> KeyMoment:
    round = round_frames.round
    steps = [round_frames.last_step_before_play, *round_frames.trick_steps]
    title = _format_title("Contract set", line.contract_points)
    text = f"{name} bid {line.contract} and took {pluralise(line.counted, 'trick')}"
    text += "." if line.counted == line.tricks else " for the contract."
    return KeyMoment(round.number, steps[_count_tricks_until_set(round, side)], side, title, text)


def _describe_nil(round_frames: RoundFrames, side: int, nil: NilResult, bidder: str) -> KeyMoment:
    round, steps = round_frames.round, round_frames.trick_steps
    kind = "Blind nil" if nil.blind else "Nil"
    title = _format_title(f"{kind} {'made' if nil.made else 'failed'}", nil.points)
    if nil.made:
        text = f"{bidder} took no tricks."
        return KeyMoment(round.number, steps[-1], side, title, text, good=True)
    first_won = [trick.winner for trick in round.history].index(nil.seat)
    text = f"{bidder} took trick {first_won + 1}."
    return KeyMoment(round.number, steps[first_won], side, title, text)


def _describe_bag_penalty(
    round_frames: RoundFrames, side: int, line: ScoreLine, name: str
) -> KeyMoment:
    title = _format_title("Bag penalty", -line.penalties * BAG_PENALTY)
    text = f"{name} had {pluralise(line.bags_before, 'bag')} and took {line.new_bags} more."
    return KeyMoment(round_frames.round.number, len(round_frames.frames) - 1, side, title, text)


def _format_title(event: str, points: int) -> str:
    return formatting.use_minus_sign(f"{event} ({points:+})")


def _count_tricks_until_set(round: Round, side: int) -> int:
    """Count the tricks that had been played when the side could no longer make its contract."""
    rules = round.rules
    bidder = next(seat for seat in rules.sides[side] if round.bids[seat])
    # The tricks of each seat if the bidder were to win every trick that is still to be played.
    best_case = [rules.tricks * (seat == bidder) for seat in range(rules.seats)]
    for played, trick in enumerate(round.history):
        if not score_side(rules, side, round.bids, best_case).made:
            return played
        best_case[bidder] -= 1
        best_case[trick.winner] += 1
    return len(round.history)
