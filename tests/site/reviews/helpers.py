"""Games to review, and rounds' reviews that are valid but need no analysis."""

import msgspec

from arena.games.models import Game
from arena.reviews.jobs import get_jobs
from arena.reviews.models import GameReview
from matches import replay
from matches.replay import Action, Playback
from matches.review import ActionValue, DecisionReview, RoundOutlook, RoundReview
from matches.worker.protocol import JOB_KINDS
from spades import Rules
from tests.site import factories
from tests.site.tables import helpers as tables

KINDS = list(JOB_KINDS)


def play_games(rounds=2, boards=1, **options):
    """Play a match in which nobody can reach the target, and return its games."""
    bots = [factories.make_bot(f"bot-{Game.objects.count()}-{side}") for side in range(2)]
    rules = Rules(max_rounds=rounds, target=5000)
    match = factories.make_match(*bots, rules=rules, boards=boards, **options)
    return list(factories.play_match(match, winner=None).games.all())


def play_at_table(client):
    """Play a whole game as this browser, and return its table."""
    tables.make_house_bots()
    url = tables.sit_down(client, rules={"max_rounds": 2})
    return tables.play_to_the_end(tables.get_key(url))


def get_url(game):
    return f"/api/v1{game.get_absolute_url()}review/"


def make_round_review(game, number):
    """Return a review in which each of the round's first four actions is a mistake of 25 points."""
    playback, decisions = Playback(game), []
    for event in playback:
        if isinstance(event, Action) and playback.game.round.number == number:
            legal = sorted(playback.game.round.legal_actions(), key=lambda a: a == event.action)
            values = [ActionValue(a, -25 if a == event.action else 0, 1, 0.5) for a in legal]
            where = (number, len(decisions), event.seat, event.type, event.action)
            decisions.append(DecisionReview(*where, legal[0], 25, 1, "mistake", values, deals=9))
            if len(decisions) == 4:
                break
    chances = [[0.5, 0.5] for _ in range(len(game.rounds[number - 1].actions) + 1)]
    return RoundReview(RoundOutlook(number, chances, [0.0] * len(game.sides)), decisions)


def make_result(job):
    game = replay.decode(GameReview.objects.get(pk=job.subject).read_replay_json())
    return make_round_review(game, job.details["round"])


def finish_rounds(*numbers):
    """Deliver these rounds of every review, or else all rounds."""
    due = get_jobs().filter(details__round__in=numbers) if numbers else get_jobs()
    while job := due.order_by("pk").first():
        factories.deliver_result(job, msgspec.json.encode(make_result(job)))
        factories.make_worker(kinds=KINDS)
