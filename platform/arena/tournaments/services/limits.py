"""The operator's limits on tournaments. Each function raises `UserError` if one is exceeded."""

from django.conf import settings

from arena.accounts.models import User
from arena.common.exceptions import UserError
from arena.common.rate_limits import RateLimit, hit
from arena.tournaments.models import Tournament
from ranking.tournaments import MAX_ENTRANTS, FormatError
from spades.wording import pluralise


def validate_creator(user: User) -> None:
    """Make sure that the user may create another tournament, and count it towards today's limit."""
    if user.is_staff:
        return
    if not settings.SPAR_TOURNAMENTS_PER_DAY:
        raise UserError("On this arena, only staff can create tournaments.", status=403)
    limit = settings.SPAR_TOURNAMENTS_UNFINISHED
    if Tournament.objects.unfinished().filter(creator=user).count() >= limit:
        raise UserError(
            f"You can have at most {pluralise(limit, 'unfinished tournament')}. "
            "Finish or cancel one first."
        )
    hit(RateLimit("new tournaments", settings.SPAR_TOURNAMENTS_PER_DAY, 24 * 3600), user)


def validate_settings(tournament: Tournament) -> None:
    try:
        _ = tournament.format
    except FormatError as error:
        raise UserError(str(error), "format") from error
    if not 1 <= tournament.boards <= settings.SPAR_TOURNAMENT_BOARDS:
        raise UserError(
            f"A match must have from 1 to {settings.SPAR_TOURNAMENT_BOARDS} boards.", "boards"
        )
    move_ms, bank_ms = settings.SPAR_TOURNAMENT_MOVE_MS, settings.SPAR_TOURNAMENT_BANK_MS
    if tournament.move_ms > move_ms or tournament.bank_ms > bank_ms:
        raise UserError(
            f"This arena allows at most {move_ms} ms per decision and a time bank of {bank_ms} ms.",
            "clock",
        )
    if not 1 <= tournament.entries_per_person <= MAX_ENTRANTS:
        raise UserError(
            f"The number of bots per person must be from 1 to {MAX_ENTRANTS}.", "entries_per_person"
        )


def validate_size(tournament: Tournament, size: int) -> None:
    """Make sure that `size` entrants fit.

    This runs for each new entry, so that no tournament turns out to be too large at its start.
    """
    if size > MAX_ENTRANTS:
        raise UserError(f"The tournament is full. It can have at most {MAX_ENTRANTS} entrants.")
    format = tournament.format
    games = format.matches(max(size, format.min_size)) * tournament.boards * format.sides
    if games > settings.SPAR_TOURNAMENT_GAMES:
        raise UserError(
            f"With {size} entrants the tournament would have {games:,} games, but this arena "
            f"allows only {settings.SPAR_TOURNAMENT_GAMES:,}. An organiser can choose fewer boards "
            "per match, or a shorter format such as Swiss."
        )
