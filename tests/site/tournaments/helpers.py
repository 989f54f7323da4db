"""Helpers that set up tournaments, play their matches, and run the real scheduler task."""

import msgspec

from arena.accounts.models import User
from arena.bots.models import Bot, Check
from arena.games.models import Match
from arena.tournaments.models import Entry, Tournament
from arena.tournaments.presentation.spectator_view import SpectatorView
from arena.tournaments.services.creation import create_tournament
from arena.tournaments.services.reveal import reveal_next_round
from arena.tournaments.services.start import request_start
from arena.tournaments.services.withdrawals import disqualify_entry, withdraw_entry
from arena.tournaments.tasks import advance_tournaments
from tests.site import factories


def get_user(name):
    """Return the user with this name. It has no password, because hashing one is slow."""
    return User.objects.get_or_create(username=name)[0]


def open_tournament(size=4, name="Cup", **settings):
    """Create a tournament organised by `teacher`. Seed N is botN, which pupilN owns.

    The entries are written directly with passed checks, which is much quicker than `enter_bot`.
    """
    defaults = {"format": "single-elimination", "rules": factories.ONE_ROUND, "boards": 1}
    settings = {"name": name, "seeding": Tournament.Seeding.MANUAL, **defaults, **settings}
    tournament = create_tournament(get_user("teacher"), settings)
    entries = [_make_checked_entry(tournament, number) for number in range(1, size + 1)]
    Entry.objects.bulk_create(entries)
    tournament.venue.watchers.add(*(entry.user for entry in entries))
    return tournament


def _make_checked_entry(tournament, number):
    pupil = get_user(f"pupil{number}")
    bot = pupil.bots.first() or factories.make_bot(f"bot{number}", pupil)
    passed = {
        "state": Check.State.PASSED,
        "report": msgspec.to_builtins(factories.PASSED_CHECKLIST),
        "seconds_per_game": factories.PASSED_CHECKLIST.seconds_per_game,
    }
    match_settings = tournament.field_values
    check, _ = bot.live_version.checks.get_or_create(**match_settings, defaults=passed)
    entry = Entry(tournament=tournament, bot=bot, user=pupil, manual_seed=number)
    entry.follow_check(check)
    return entry


def start_tournament(size=4, **settings):
    tournament = open_tournament(size, **settings)
    request_start(tournament, tournament.creator)
    return advance_and_reload(tournament)


def advance_and_reload(tournament):
    advance_tournaments()
    return Tournament.objects.get(pk=tournament.pk)


def get_playing_matches(tournament):
    matches = Match.objects.filter(venue=tournament.venue, state=Match.State.PLAYING)
    return list(matches.order_by("pk"))


def play_match(match, pick_winner=min):
    """Play a match. `pick_winner` gets its seeds, and returns the winner's, or None for a tie."""
    seeds = match.fixture.seeds
    winner = pick_winner(seeds)
    return factories.play_match(match, winner and seeds.index(winner))


def play_round(tournament, pick_winner=min):
    for match in get_playing_matches(tournament):
        play_match(match, pick_winner)
    return advance_and_reload(tournament)


def play_to_end(tournament, pick_winner=min):
    while get_playing_matches(tournament):
        tournament = play_round(tournament, pick_winner)
    return tournament


def get_entry(tournament, number):
    return tournament.entries.get(bot__name=f"bot{number}")


def get_ranking(tournament):
    return [row.entrant for row in tournament.progress.standings]


def get_audit_log(tournament):
    return list(tournament.audit_log.order_by("pk").values_list("text", flat=True))


def disqualify(tournament, number):
    disqualify_entry(get_entry(tournament, number), tournament.creator, "Copied.")
    return advance_and_reload(tournament)


def withdraw(tournament, number):
    withdraw_entry(get_entry(tournament, number), tournament.creator)
    return advance_and_reload(tournament)


def reveal_rounds(tournament, rounds=1):
    for _ in range(rounds):
        reveal_next_round(tournament, tournament.creator)
    return tournament


def finish_checks(tournament, checklist=factories.PASSED_CHECKLIST):
    """Let the scheduler request the checks, answer them, and let it apply the answers."""
    advance_and_reload(tournament)
    factories.pass_checks(checklist)
    return advance_and_reload(tournament)


def open_gauntlet(size=2, opponents=("house:steady",), **settings):
    """Create a gauntlet like `open_tournament`. `play_gauntlet` says how its bots play."""
    for name in opponents:
        Bot.objects.filter(name=name).first() or factories.make_bot(name)
    return open_tournament(size, format="gauntlet", opponents=list(opponents), **settings)


def start_gauntlet(size=2, **settings):
    tournament = open_gauntlet(size, **settings)
    request_start(tournament, tournament.creator)
    return advance_and_reload(tournament)


def play_gauntlet(tournament, **strategies):
    """Play all queued matches, practice included. Bots play sensibly unless they are named."""
    strategies.setdefault("house:wild", factories.reckless_strategy)
    tournament = advance_and_reload(tournament)
    while matches := list(Match.objects.filter(state=Match.State.PLAYING)):
        for match in matches:
            names = match.participants.values_list("bot__name", flat=True)
            chosen = [strategies.get(name, factories.sensible_strategy) for name in names]
            factories.play_match(match, strategies=chosen)
        tournament = advance_and_reload(tournament)
    return tournament


def get_scorecards(tournament):
    return {row.entrant.name: row.card for row in SpectatorView(tournament).standings}
