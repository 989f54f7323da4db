"""Adding finished matches to a ladder's totals, and taking void ones out again.

A match touches only its own players' rows, so the cost does not grow with the ladder's history.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, groupby
from operator import attrgetter

import msgspec
from django.db import transaction
from django.db.models import F, Prefetch, prefetch_related_objects

from arena.games.models import Game, Match, Participant
from arena.ladders import entries
from arena.ladders.models import Counted, Ladder, Meeting, Player
from matches.summary import Stats
from ranking.tally import Tally, merged

# Keeps each transaction short when a disqualification voids thousands of matches.
MATCHES_AT_ONCE = 20


def waiting() -> dict[int | None, list[int]]:
    """The ended matches that have not been taken in, by venue.

    Asked for one venue's, SQLite would read all its matches and not the index of untallied ones.
    """
    ended = Match.objects.filter(tallied=False).exclude(state=Match.State.PLAYING)
    found: dict[int | None, list[int]] = defaultdict(list)
    for venue, match in ended.values_list("venue", "pk"):
        found[venue].append(match)
    return found


@transaction.atomic
def take_in(ladder: Ladder) -> int:
    """Bring some of the matches that have ended or been voided into the totals. Says how many."""
    ladder = Ladder.lock(ladder.pk)
    oldest = sorted(waiting().get(ladder.venue_id, []))[:MATCHES_AT_ONCE]
    matches = list(Match.objects.filter(pk__in=oldest).order_by("pk"))
    sides = Participant.objects.select_related("version__bot")
    prefetch_related_objects(matches, "games", Prefetch("participants", sides))
    counted = set(Counted.objects.filter(match__in=matches).values_list("match", flat=True))
    for match in matches:
        # If it was voided just now, it is left for the next time.
        if not Match.objects.filter(pk=match.pk, state=match.state).update(tallied=True):
            continue
        if match.state == Match.State.FINISHED and match.pk not in counted:
            Counted.objects.create(match=match)
            _count(ladder, match, +1)
            for side in match.participants.all():
                entries.judge_faults(ladder, side.version, match.boards * ladder.sides, side.faults)
        elif match.state != Match.State.FINISHED and match.pk in counted:
            Counted.objects.filter(match=match).delete()
            _count(ladder, match, -1)
    if matches:
        ladder.note_change()
    return len(matches)


def tally_of(players: Sequence[int], games: Iterable[Game]) -> Tally:
    """A finished match's games, in the order of boards. `players` is by position."""
    boards = (
        Tally.of_board(players, [game.summary.ranks for game in tables])
        for _, tables in groupby(games, attrgetter("board"))
    )
    return merged(boards)[0]


def _count(ladder: Ladder, match: Match, sign: int) -> None:
    players = []
    for side in match.participants.all():
        player = ladder.player_of(side.version)
        player.totals = msgspec.to_builtins(player.stats + _signed(side.stats, sign))
        player.save(update_fields=["totals"])
        players.append(player.pk)
    tally = tally_of(players, match.games.all())
    tally = tally if sign > 0 else tally.negated()
    games = tally.boards * ladder.sides

    Player.objects.filter(pk__in=players).update(boards_played=F("boards_played") + tally.boards)
    Ladder.objects.filter(pk=ladder.pk).update(games=F("games") + games)
    _add_to_lineup(ladder, tally)
    for (first, second), wins in zip(combinations(tally.players, 2), tally.wins, strict=True):
        if first != second:
            _add_to_meeting(first, second, games, wins)
            _add_to_meeting(second, first, games, 2 * games - wins)


def _add_to_lineup(ladder: Ladder, tally: Tally) -> None:
    players = " ".join(map(str, tally.players))
    lineup = ladder.lineups.filter(players=players)
    if before := lineup.values_list("tally", flat=True).first():
        total = msgspec.json.decode(before, type=Tally).plus(tally)
        lineup.update(tally=msgspec.json.encode(total).decode())
    else:
        ladder.lineups.create(players=players, tally=msgspec.json.encode(tally).decode())


def _add_to_meeting(player: int, opponent: int, games: int, half_wins: int) -> None:
    known = Meeting.objects.filter(player=player, opponent=opponent)
    if not known.update(games=F("games") + games, half_wins=F("half_wins") + half_wins):
        Meeting.objects.create(
            player_id=player, opponent_id=opponent, games=games, half_wins=half_wins
        )


def _signed(stats: Stats, sign: int) -> Stats:
    counts = msgspec.structs.asdict(stats)
    faults = {kind: sign * count for kind, count in counts.pop("faults").items()}
    return Stats(**{name: sign * count for name, count in counts.items()}, faults=faults)
