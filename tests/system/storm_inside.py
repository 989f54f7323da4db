"""The storm's set-up and its audit, which run inside the arena's Django shell."""

import math

from django.db.models import F

from arena.bots.models import Bot
from arena.bots.versions import add_house_bots
from arena.games.models import Game, Match
from arena.jobs.models import Job
from arena.ladders import entries, seasons
from arena.ladders.models import Ladder
from arena.tournaments import directing, entering, organising
from arena.tournaments.models import Tournament
from matches.clock import Clock
from matches.replay import verify
from spades import Rules
from tests.site import world
from tests.site.ladders.audit import fresh_ratings
from tests.support import SHORTEST_BOT, eventually

RULES = Rules(max_rounds=2)


def set_up(matches):
    """A ladder, and a round robin with about half of the matches."""
    operator = world.make_user("operator", is_staff=True)
    add_house_bots()
    # The stronger house bots would only make the storm slower.
    unused = Bot.objects.exclude(name="house:rulebook")
    Job.objects.filter(kind="build", subject__in=unused.values("versions")).delete()
    for number in range(math.ceil(math.sqrt(matches))):
        author = world.make_user(f"author{number}")
        world.upload(f"bot{number}", author, f"# {number}\n{SHORTEST_BOT}")
    eventually(lambda: not Job.objects.exists(), 240)

    ladder = seasons.create(operator, "Storm", "", RULES, Clock())
    settings = {"name": "Storm cup", "format": "round-robin", "rules": RULES, "boards": 2}
    tournament = organising.create(operator, settings)
    for bot in Bot.objects.filter(house=False):
        entries.enter(ladder, bot)
        entering.enter(tournament, bot.owners.get(), bot)
    directing.start(tournament, operator)


def add_a_bot():
    name = f"late{Bot.objects.count()}"
    version = world.upload(name, world.make_user(name), f"# {name}\n{SHORTEST_BOT}")
    entries.enter(Ladder.objects.get(), version.bot)


def audit(patience):
    ladder = Ladder.objects.get()
    # The ladder makes no new matches now, and those that it has made must still be played.
    Ladder.objects.update(closed_at=F("created_at"))
    eventually(lambda: not Job.objects.exists(), patience, "no job is stuck")
    on_ladder = ladder.venue.matches
    fitted = Ladder.objects.filter(changes=F("fitted_changes"))
    eventually(lambda: not on_ladder.filter(tallied=False) and fitted.exists(), patience)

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
    assert fresh_ratings(ladder) == {p.pk: p.rating for p in ladder.players.all()}
    tournament = Tournament.objects.get()
    assert tournament.state == "finished"
    assert tournament.venue.matches.count() == math.comb(tournament.entries.count(), 2)
    return {
        "ladder matches": on_ladder.count(),
        "tournament matches": tournament.venue.matches.count(),
        "games": Game.objects.count(),
    }
