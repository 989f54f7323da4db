"""Reviews with made-up values, so that no test of the viewer depends on the analysis."""

from matches.replay import Action, Playback
from matches.review import ActionValue, DecisionReview, RoundOutlook, RoundReview, build_review

LOSSES = {None: 0.0, "inaccuracy": 10.0, "mistake": 30.0, "blunder": 120.0}


def list_choices(replay):
    """Return the round, index, action and legal actions of each decision that has a choice."""
    playback, choices, counts = Playback(replay), [], {}
    for event in playback:
        if isinstance(event, Action):
            round = playback.game.round
            index = counts[round.number] = counts.get(round.number, -1) + 1
            legal = list(round.legal_actions())
            if len(legal) > 1 and event.seat not in playback.game.forfeited:
                choices.append((round.number, index, event, legal))
    return choices


def make_review(replay, marks=None, *, seats=None, rounds=None, luck=25.0):
    """Review a game. `marks` are by round and index, or one mark for every decision.

    A marked action is the worst and any other the best. Each is a point worse than the one before.
    """
    sides, parts = len(replay.sides), []
    for number in rounds or range(1, len(replay.rounds) + 1):
        decisions = [
            _judge(*choice, marks if isinstance(marks, str) else (marks or {}).get(choice[:2]))
            for choice in list_choices(replay)
            if choice[0] == number
        ]
        first = 0.5 + luck / 100
        row = [first, *[(1 - first) / (sides - 1)] * (sides - 1)]
        chances = [row] * (len(replay.rounds[number - 1].actions) + 1)
        outlook = RoundOutlook(number, chances, [luck, *[-luck] * (sides - 1)])
        parts.append(RoundReview(outlook, decisions))
    return build_review(replay, parts, seats)


def _judge(number, index, action, legal, mark):
    played, loss = action.action, LOSSES[mark]
    others = [each for each in legal if each != played]
    ranked = [*others, played] if mark else [played, *others]
    values = [
        ActionValue(each, 40 - (loss if each == played else place), 2.0 if place else 0.0, 0.6)
        for place, each in enumerate(ranked)
    ]
    error = 2.0 if mark else 0.0
    return DecisionReview(
        number, index, action.seat, action.type, played, ranked[0], loss, error, mark, values, 200
    )
