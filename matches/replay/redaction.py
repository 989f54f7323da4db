"""What a bot wrote is for its owners alone."""

from collections.abc import Collection

from msgspec.structs import replace

from matches.faults import describe_fault
from matches.replay.schema import Action, ActionDetail, Fault, Replay


def redacted(replay: Replay, bots: Collection[int] = ()) -> Replay:
    """The replay for a reader who owns `bots`, given by their places among the match's bots."""
    own = {seat for seat, bot in enumerate(replay.seating) if bot in bots}

    def action_for_reader(action: Action) -> Action:
        if action.note is None or action.seat in own:
            return action
        return replace(action, detail=ActionDetail(action.ms) if action.ms else None)

    def fault_for_reader(fault: Fault) -> Fault:
        if fault.seat in own:
            return fault
        message = describe_fault(fault.kind, fault.decision)
        return Fault(fault.seat, fault.kind, message, fault.round, fault.action, fault.decision)

    return replace(
        replay,
        rounds=[
            replace(record, actions=[action_for_reader(action) for action in record.actions])
            for record in replay.rounds
        ],
        result=replace(replay.result, faults=[*map(fault_for_reader, replay.result.faults)]),
    )
