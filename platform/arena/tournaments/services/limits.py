"""Whether a tournament makes sense, and keeps within what the operator allows."""

import zoneinfo
from functools import cache

from django.conf import settings

from arena.accounts.models import User
from arena.common.exceptions import UserError
from arena.common.rate_limits import RateLimit, hit
from arena.tournaments.models import Tournament
from ranking.tournaments import MAX_ENTRANTS, FormatError


@cache
def time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})


def check_creator(user: User) -> None:
    if user.is_staff:
        return
    if not settings.SPAR_TOURNAMENTS_PER_DAY:
        raise UserError("On this arena only staff create tournaments.", status=403)
    most = settings.SPAR_TOURNAMENTS_UNFINISHED
    if Tournament.objects.unfinished().filter(creator=user).count() >= most:
        raise UserError(f"You may have {most} unfinished tournaments. Finish or cancel one first.")
    hit(RateLimit("new tournaments", settings.SPAR_TOURNAMENTS_PER_DAY, 24 * 3600), user)


def check_play(tournament: Tournament) -> None:
    try:
        _ = tournament.format
    except FormatError as error:
        raise UserError(str(error), "format") from error
    if not 1 <= tournament.boards <= settings.SPAR_TOURNAMENT_BOARDS:
        raise UserError(
            f"A match has from 1 to {settings.SPAR_TOURNAMENT_BOARDS} boards.", "boards"
        )
    move, bank = settings.SPAR_TOURNAMENT_MOVE_MS, settings.SPAR_TOURNAMENT_BANK_MS
    if tournament.move_ms > move or tournament.bank_ms > bank:
        raise UserError(
            f"This arena allows at most {move} ms a decision and a bank of {bank} ms.", "clock"
        )
    if not 1 <= tournament.entries_per_person <= MAX_ENTRANTS:
        raise UserError(f"A person may enter from 1 to {MAX_ENTRANTS} bots.", "entries_per_person")


def check_room(tournament: Tournament, size: int) -> None:
    """Asked as each entrant comes, so that no tournament is found too large at its start."""
    if size > MAX_ENTRANTS:
        raise UserError(f"The tournament is full: it takes at most {MAX_ENTRANTS} entrants.")
    format = tournament.format
    games = format.matches(max(size, format.sides)) * tournament.boards * format.sides
    if games > settings.SPAR_TOURNAMENT_GAMES:
        raise UserError(
            f"With {size} entrants the tournament would have {games:,} games, and this arena "
            f"allows {settings.SPAR_TOURNAMENT_GAMES:,}. An organiser can make room with fewer "
            "boards in a match, or with a shorter format such as Swiss."
        )
