"""Tournaments for the tests, moved on by the real `advance_tournaments` with really played matches."""

from arena.accounts.models import User
from arena.games.models import Match
from arena.tournaments.models import Tournament
from arena.tournaments.services import creation, entries, start
from arena.tournaments.tasks import advance_tournaments
from tests.site import factories


def get_user(name):
    """With no password, whose hashing would be most of a test's time."""
    return User.objects.get_or_create(username=name)[0]


def open_tournament(size=4, name="Cup", **settings):
    """A tournament of `teacher`'s in which bot1, of pupil1, is the best seed, and so on."""
    defaults = {"format": "single-elimination", "rules": factories.ONE_ROUND, "boards": 1}
    tournament = creation.create_tournament(
        get_user("teacher"), {"name": name, **defaults, **settings}
    )
    for number in range(1, size + 1):
        pupil = get_user(f"pupil{number}")
        tournament.venue.watchers.add(pupil)
        bot = pupil.bots.first() or factories.make_bot(f"bot{number}", pupil)
        entries.enter_bot(tournament, pupil, bot)
    names = [f"bot{number}" for number in range(1, size + 1)]
    creation.set_manual_seeding(tournament, tournament.creator, names)
    factories.pass_checks()
    return advance_and_reload(tournament)


def start_tournament(size=4, **settings):
    tournament = open_tournament(size, **settings)
    start.request_start(tournament, tournament.creator)
    return advance_and_reload(tournament)


def advance_and_reload(tournament):
    advance_tournaments()
    return Tournament.objects.get(pk=tournament.pk)


def get_playing_matches(tournament):
    matches = Match.objects.filter(venue=tournament.venue, state=Match.State.PLAYING)
    return list(matches.order_by("pk"))


def favourite(seeds):
    return min(seeds)


def play_match(match, pick=favourite):
    seeds = match.fixture.seeds
    winner = pick(seeds)
    return factories.play_match(match, winner and seeds.index(winner))


def play_round(tournament, pick=favourite):
    for match in get_playing_matches(tournament):
        play_match(match, pick)
    return advance_and_reload(tournament)


def play_to_end(tournament, pick=favourite):
    while get_playing_matches(tournament):
        tournament = play_round(tournament, pick)
    return tournament


def get_entry(tournament, number):
    return tournament.entries.get(bot__name=f"bot{number}")


def get_ranking(tournament):
    return [line.entrant for line in tournament.progress.standings]


def get_audit_log(tournament):
    return list(tournament.acts.order_by("pk").values_list("text", flat=True))


def disqualify(tournament, number):
    entries.withdraw_entry(
        get_entry(tournament, number), tournament.creator, "Copied.", disqualify=True
    )
    return advance_and_reload(tournament)


def withdraw(tournament, number):
    entries.withdraw_entry(get_entry(tournament, number), tournament.creator)
    return advance_and_reload(tournament)


def reveal_rounds(tournament, rounds=1):
    for _ in range(rounds):
        start.reveal_next_round(tournament, tournament.creator)
    return tournament
