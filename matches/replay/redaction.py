"""Removes a bot's parameters, notes and fault details, which only its owners may see."""

from collections.abc import Collection

from msgspec.structs import replace

from matches.faults import describe_fault
from matches.replay.schema import Action, ActionDetail, Fault, Replay


def redacted(replay: Replay, bots: Collection[int] = ()) -> Replay:
    """Return the replay for a reader who owns `bots`, which are indexes into the match's bots."""
    own_seats = {seat for seat, bot in enumerate(replay.seating) if bot in bots}

    def redact_action(action: Action) -> Action:
        if action.note is None or action.seat in own_seats:
            return action
        return replace(action, detail=ActionDetail(action.ms) if action.ms else None)

    def redact_fault(fault: Fault) -> Fault:
        if fault.seat in own_seats:
            return fault
        message = describe_fault(fault.kind, fault.decision)
        return Fault(fault.seat, fault.kind, message, fault.round, fault.action, fault.decision)

    return replace(
        replay,
        seats=[
            record if seat in own_seats else replace(record, params={})
            for seat, record in enumerate(replay.seats)
        ],
        rounds=[
            replace(record, actions=[redact_action(action) for action in record.actions])
            for record in replay.rounds
        ],
        result=replace(replay.result, faults=[*map(redact_fault, replay.result.faults)]),
    )
