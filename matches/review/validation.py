"""Checks that a round's review fits its replay. Only the analysis could check the values."""

from collections import Counter

from matches.replay import Action, Playback, Replay, RoundRecord
from matches.review.schema import DecisionReview, ReviewError, RoundOutlook, RoundReview

# Far more than any round can score, and small enough that no total overflows.
MAX_POINTS = 1e6


def validate_round(replay: Replay, number: int, part: RoundReview) -> None:
    """Raise ReviewError unless `part` could be the review of this round, counted from 1."""
    actions = replay.rounds[number - 1].actions
    _check_outlook(part.outlook, number, len(actions), len(replay.sides))
    legal, last_index = _list_legal_actions(replay, number), -1
    for decision in part.decisions:
        where = f"Round {number}, action {decision.index + 1}"
        if decision.round != number or decision.index not in legal:
            raise ReviewError(f"{where}: the game has no such decision.")
        if decision.index <= last_index:
            raise ReviewError(f"{where}: the decisions are repeated or out of order.")
        if problem := _find_problem(decision, actions[decision.index], legal[decision.index]):
            raise ReviewError(f"{where}: {problem}.")
        last_index = decision.index


def _check_outlook(outlook: RoundOutlook, number: int, actions: int, sides: int) -> None:
    if outlook.round != number:
        raise ReviewError(f"This is the review of round {outlook.round}, not of round {number}.")
    if [len(chances) for chances in outlook.chances] != [sides] * (actions + 1):
        raise ReviewError(f"Round {number} lacks one winning chance for each side and position.")
    if not all(0 <= chance <= 1 for chances in outlook.chances for chance in chances):
        raise ReviewError(f"Round {number} has a winning chance that is not from 0 to 1.")
    if len(outlook.luck) != sides or not all(abs(luck) <= MAX_POINTS for luck in outlook.luck):
        raise ReviewError(f"Round {number} lacks one possible value of luck for each side.")


def _list_legal_actions(replay: Replay, number: int) -> dict[int, list[int | str]]:
    """Return the legal actions at each index of the round, except where the referee played."""
    playback, legal, index = Playback(replay), {}, 0
    for event in playback:
        if isinstance(event, RoundRecord) and playback.game.round.number == number:
            break
        if not isinstance(event, Action) or playback.game.round.number < number:
            continue
        if event.seat not in playback.game.forfeited:
            legal[index] = list(playback.game.round.legal_actions())
        index += 1
    return legal


def _find_problem(decision: DecisionReview, action: Action, legal: list[int | str]) -> str:
    values = decision.values
    if (decision.seat, decision.type, decision.played) != (action.seat, action.type, action.action):
        return "the seat or the action differs from the replay's"
    if Counter(value.action for value in values) != Counter(legal):
        return "the values are not those of the legal actions"
    if decision.best != values[0].action:
        return "the best action is not the first of the values"
    sizes = [decision.loss, decision.error]
    sizes += [size for value in values for size in (abs(value.points), value.error)]
    if not all(0 <= size <= MAX_POINTS for size in sizes):
        return "a loss, an error or a value is out of range"
    if not all(0 <= value.chance <= 1 for value in values):
        return "a winning chance is not from 0 to 1"
    if decision.mark and decision.played == decision.best:
        return "the best action has a mark"
    return ""
