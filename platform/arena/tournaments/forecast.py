"""How long a tournament has yet to run."""

from dataclasses import dataclass
from statistics import fmean

from arena.bots.models import Version
from arena.games import lifecycle
from arena.games.models import Match
from arena.jobs import workers
from arena.tournaments import ledger
from arena.tournaments.models import Entry, Tournament

# Starting a match's bots and taking in its result, which a check's pace leaves out.
SECONDS_A_MATCH = 0.5
# The workers idle while a round's last match ends and the next round is drawn.
SECONDS_A_ROUND = 2
ENOUGH_MATCHES, RECENT_MATCHES = 4, 200


@dataclass(frozen=True)
class Forecast:
    matches: int
    games: int
    slots: int
    seconds: float


def forecast(tournament: Tournament) -> Forecast | None:
    """For organisers: it counts held-back matches too. None without enough entrants."""
    format = tournament.format
    entries = tournament.entries.filter(state=Entry.State.ENTERED)
    size = tournament.size or entries.count()
    if size < format.sides or not (tournament.is_ahead or tournament.is_under_way):
        return None
    rounds = len(tournament.progress.titles) or format.league_rounds(size) or size.bit_length()
    settled = tournament.fixtures.filter(result__isnull=False, seeds__1__isnull=False)
    played = settled.count() if tournament.hold_back else tournament.progress.played
    matches = max(0, format.matches(size) - played)

    finished = ledger.matches_of(tournament).filter(state=Match.State.FINISHED)
    times = list(finished.order_by("-pk").values_list("seconds", flat=True)[:RECENT_MATCHES])
    if len(times) >= ENOUGH_MATCHES:
        each = fmean(times)
    else:
        versions = list(Version.objects.filter(pk__in=entries.values("version")).only("pk"))
        per_board = lifecycle.expected_seconds(versions, tournament.rules, tournament.clock)
        each = tournament.boards * per_board + SECONDS_A_MATCH
    slots = workers.slots()
    waits = max(0, rounds - tournament.complete) * SECONDS_A_ROUND
    games = matches * tournament.boards * format.sides
    return Forecast(matches, games, slots, matches * each / max(slots, 1) + waits)
