"""The storm's set-up and its audit, which run inside the arena's Django shell."""

import math

from django.db.models import F

from arena.bots.models import Bot
from arena.bots.versions import add_house_bots
from arena.games.models import Game, Match
from arena.jobs.models import Job
from arena.ladders.models import Ladder
from arena.ladders.services import entries, seasons
from arena.tournaments.models import Tournament
from arena.tournaments.services import creation, start
from arena.tournaments.services.entries import enter_bot
from matches.clock import Clock
from matches.replay import verify
from spades import Rules
from tests.site import factories
from tests.site.ladders.reference_ratings import recompute_ratings
from tests.support import SHORTEST_BOT, eventually

RULES = Rules(max_rounds=2)


def set_up(matches):
    """A ladder, and a round robin with about half of the matches."""
    operator = factories.make_user("operator", is_staff=True)
    add_house_bots()
    # The stronger house bots would only make the storm slower.
    unused = Bot.objects.exclude(name="house:rulebook")
    Job.objects.filter(kind="build", subject__in=unused.values("versions")).delete()
    for number in range(math.ceil(math.sqrt(matches))):
        author = factories.make_user(f"author{number}")
        factories.upload(f"bot{number}", author, f"# {number}\n{SHORTEST_BOT}")
    eventually(lambda: not Job.objects.exists(), 240)

    ladder = seasons.create_ladder(operator, "Storm", "", RULES, Clock())
    settings = {"name": "Storm cup", "format": "round-robin", "rules": RULES, "boards": 2}
    tournament = creation.create_tournament(operator, settings)
    for bot in Bot.objects.filter(house=False):
        entries.enter_bot(ladder, bot)
        enter_bot(tournament, bot.owners.get(), bot)
    start.request_start(tournament, operator)


def add_a_bot():
    name = f"late{Bot.objects.count()}"
    version = factories.upload(name, factories.make_user(name), f"# {name}\n{SHORTEST_BOT}")
    entries.enter_bot(Ladder.objects.get(), version.bot)


def audit(timeout):
    ladder = Ladder.objects.get()
    # The ladder makes no new matches now, and those that it has made must still be played.
    Ladder.objects.update(closed_at=F("created_at"))
    eventually(lambda: not Job.objects.exists(), timeout, "no job is stuck")
    on_ladder = ladder.venue.matches
    fitted = Ladder.objects.filter(changes=F("fitted_changes"))
    eventually(lambda: not on_ladder.filter(tallied=False) and fitted.exists(), timeout)

    for match in Match.objects.all():
        assert (match.state, match.boards_done) == ("finished", match.boards), match
        games = list(match.games.all())
        expected = [(board, table) for board in range(1, match.boards + 1) for table in (0, 1)]
        assert [(game.board, game.table) for game in games] == expected, match
        for game in games:
            assert verify(game.read_replay()).outcome() and game.summary.faults == [], game
        for player in match.participants.all():
            wins = sum(game.summary.won_by(player.position) for game in games)
            assert (player.stats.games, player.wins, player.faults) == (len(games), wins, 0), match

    ladder.refresh_from_db()
    assert ladder.games == Game.objects.filter(match__venue=ladder.venue).count()
    assert recompute_ratings(ladder) == {p.pk: p.rating for p in ladder.players.all()}
    tournament = Tournament.objects.get()
    assert tournament.state == "finished"
    assert tournament.venue.matches.count() == math.comb(tournament.entries.count(), 2)
    return {
        "ladder matches": on_ladder.count(),
        "tournament matches": tournament.venue.matches.count(),
        "games": Game.objects.count(),
    }
