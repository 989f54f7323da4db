"""Tournaments for the tests, moved on by the real `advance` with really played matches."""

from arena.accounts.models import User
from arena.games.models import Match
from arena.tournaments import directing, entering, organising
from arena.tournaments.advance import advance
from arena.tournaments.models import Tournament
from tests.site import world


def person(name):
    """With no password, whose hashing would be most of a test's time."""
    return User.objects.get_or_create(username=name)[0]


def opened(size=4, name="Cup", **settings):
    """A tournament of `teacher`'s in which bot1, of pupil1, is the best seed, and so on."""
    defaults = {"format": "single-elimination", "rules": world.ONE_ROUND, "boards": 1}
    tournament = organising.create(person("teacher"), {"name": name, **defaults, **settings})
    for number in range(1, size + 1):
        pupil = person(f"pupil{number}")
        tournament.venue.watchers.add(pupil)
        bot = pupil.bots.first() or world.make_bot(f"bot{number}", pupil)
        entering.enter(tournament, pupil, bot)
    names = [f"bot{number}" for number in range(1, size + 1)]
    organising.seed_by_hand(tournament, tournament.creator, names)
    world.pass_checks()
    return moved_on(tournament)


def started(size=4, **settings):
    tournament = opened(size, **settings)
    directing.start(tournament, tournament.creator)
    return moved_on(tournament)


def moved_on(tournament):
    advance()
    return Tournament.objects.get(pk=tournament.pk)


def playing(tournament):
    matches = Match.objects.filter(venue=tournament.venue, state=Match.State.PLAYING)
    return list(matches.order_by("pk"))


def favourite(seeds):
    return min(seeds)


def play(match, pick=favourite):
    seeds = match.fixture.seeds
    winner = pick(seeds)
    return world.play_match(match, winner and seeds.index(winner))


def play_round(tournament, pick=favourite):
    for match in playing(tournament):
        play(match, pick)
    return moved_on(tournament)


def play_out(tournament, pick=favourite):
    while playing(tournament):
        tournament = play_round(tournament, pick)
    return tournament


def entry(tournament, number):
    return tournament.entries.get(bot__name=f"bot{number}")


def ranking(tournament):
    return [line.entrant for line in tournament.progress.standings]


def record(tournament):
    return list(tournament.acts.order_by("pk").values_list("text", flat=True))


def disqualify(tournament, number):
    entering.withdraw(entry(tournament, number), tournament.creator, "Copied.", disqualify=True)
    return moved_on(tournament)


def withdraw(tournament, number):
    entering.withdraw(entry(tournament, number), tournament.creator)
    return moved_on(tournament)


def revealed(tournament, rounds=1):
    for _ in range(rounds):
        directing.reveal(tournament, tournament.creator)
    return tournament
