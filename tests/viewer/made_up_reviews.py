"""Reviews with made-up values, which need no analysis and do not change with its weights."""

from matches.replay import Action, Playback
from matches.review import ActionValue, DecisionReview, RoundOutlook, RoundReview, build_review


def make_rounds(replay):
    """Every bid loses 60 points or more, the later the more. Every other action is the best."""
    sides = len(replay.sides)
    rounds = [
        RoundReview(
            RoundOutlook(number, [[0.5] * (len(each.actions) + 1)] * sides, [0] * sides), []
        )
        for number, each in enumerate(replay.rounds, 1)
    ]
    playback, counts = Playback(replay), [0] * len(rounds)
    for action in playback:
        if not isinstance(action, Action):
            continue
        round = playback.game.round
        index, played, legal = counts[round.number - 1], action.action, round.legal_actions()
        counts[round.number - 1] += 1
        if len(legal) == 1 or action.seat in playback.game.forfeited:
            continue
        best, loss, mark = played, 0, None
        if action.type == "bid":
            best, loss, mark = played + 1, 50 + 10 * round.number + index, "blunder"
        legal.sort(key=lambda each: each != best)
        values = [ActionValue(each, 0 if each == best else -loss, 1, 0.5) for each in legal]
        rounds[round.number - 1].decisions.append(
            DecisionReview(
                round.number,
                index,
                action.seat,
                action.type,
                played,
                best,
                loss,
                1,
                mark,
                values,
                9,
            )
        )
    return rounds


def make_review(replay):
    return build_review(replay, make_rounds(replay))


def store_review(store, replay):
    for part in make_rounds(replay):
        store.add(replay, part, range(replay.rules.seats), 1)
