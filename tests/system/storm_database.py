"""The storm's set-up and its audit, which run inside the arena's Django shell."""

import math

from django.db import transaction
from django.db.models import F

from arena.accounts.models import User
from arena.bots.models import Bot
from arena.bots.versions import add_house_bots
from arena.games.models import Game, Match
from arena.jobs.models import Job
from arena.ladders.models import Ladder
from arena.ladders.services import entries, moderation, seasons
from arena.tournaments.models import Entry, Tournament
from arena.tournaments.services import creation, pause, play_again, start, withdrawals
from arena.tournaments.services.entries import enter_bot
from matches.clock import Clock
from matches.replay import verify
from spades import Rules
from tests.site import factories
from tests.site.ladders.ladder_helpers import get_published_ratings
from tests.site.ladders.reference_ratings import recompute_ratings
from tests.support import SHORTEST_BOT, eventually

RULES = Rules(max_rounds=2)
REASON = "The storm ordered it."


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
    eventually(tournament.fixtures.exists, 240, "the tournament starts")


def add_a_bot():
    name = f"late{Bot.objects.count()}"
    version = factories.upload(name, factories.make_user(name), f"# {name}\n{SHORTEST_BOT}")
    checked = Bot.objects.filter(pk=version.bot_id, live_version__isnull=False)
    entries.enter_bot(Ladder.objects.get(), eventually(checked.first, 240, "the bot is checked"))


def get_operator():
    return User.objects.get(username="operator")


def pause_and_play_a_match_again():
    tournament, operator = Tournament.objects.get(), get_operator()
    playable = tournament.fixtures.exclude(entries__state=Entry.State.DISQUALIFIED)
    fixture = eventually(playable.exclude(match=None).order_by("pk").last, 240)
    # In one transaction, because the tournament could otherwise finish in between.
    with transaction.atomic():
        play_again.play_match_again(tournament, operator, fixture.key, REASON)
        pause.pause_tournament(tournament, operator)
    running = Job.objects.filter(state="running", subject__in=tournament.venue.matches.values("pk"))
    eventually(lambda: not running.filter(kind="play").exists(), 240, "the pause takes effect")
    pause.resume_tournament(tournament, operator)


def disqualify_an_entrant():
    playing = Entry.objects.filter(state=Entry.State.ENTERED)
    if playing.count() > 2:
        withdrawals.disqualify_entry(playing.latest("pk"), get_operator(), REASON)


def void_a_ladder_match(match_id):
    moderation.void_match(get_operator(), Ladder.objects.get(), match_id, REASON)


def audit(timeout):
    ladder = Ladder.objects.get()
    # The ladder makes no new matches now, and those that it has made must still be played.
    Ladder.objects.update(closed_at=F("created_at"))
    eventually(lambda: not Job.objects.exists(), timeout, "no job is stuck")
    on_ladder = ladder.venue.matches
    fitted = Ladder.objects.filter(changes=F("fitted_changes"))
    eventually(lambda: not on_ladder.filter(tallied=False) and fitted.exists(), timeout)

    discarded = Match.objects.filter(state__in=[Match.State.CANCELLED, Match.State.VOID])
    for match in discarded:
        assert REASON in match.reason or "was disqualified" in match.reason, match
    for match in Match.objects.exclude(pk__in=discarded):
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
    assert ladder.games == Game.objects.filter(match__in=on_ladder.filter(state="finished")).count()
    assert recompute_ratings(ladder) == get_published_ratings(ladder)
    tournament = Tournament.objects.get()
    assert tournament.state == "finished"
    meetings = [fixture for fixture in tournament.fixtures.all() if len(fixture.seeds) == 2]
    assert len(meetings) == math.comb(tournament.entries.count(), 2)
    for fixture in meetings:
        is_forfeit = fixture.entries.filter(state=Entry.State.DISQUALIFIED).exists()
        assert fixture.result and (is_forfeit or fixture.match.state == "finished"), fixture.key
    assert not tournament.venue.matches.filter(state="finished", fixture=None)
    return {
        "ladder matches": on_ladder.count(),
        "tournament matches": len(meetings),
        "discarded matches": discarded.count(),
        "games": Game.objects.count(),
    }
