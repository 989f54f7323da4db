"""Benches bots that keep faulting, so that they get no more matches."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.ladders.models import Entry, Ladder
from arena.ladders.services import bulk_sql, entries

# After at least this many games, a bot is benched if it faulted in half of them or more.
# Otherwise the count starts again.
MIN_GAMES_TO_BENCH = 16


class FaultCount(NamedTuple):
    """How many games a version played in one match, and in how many of them it faulted."""

    version_id: int
    games: int
    faults: int


def record_faults(ladder: Ladder, counts: Sequence[FaultCount]) -> None:
    """Add the counts to the entries' recent games, and bench the bots that fault too often.

    House bots are never benched. The caller must hold the ladder's lock.
    """
    if ladder.closed_at:
        return
    playing = ladder.entries.user_bots().filter(version__in={count.version_id for count in counts})
    rows = playing.values_list("version", "pk", "recent_games", "recent_faults")
    recent = {version_id: (entry_id, games, faults) for version_id, entry_id, games, faults in rows}
    for count in counts:
        if count.version_id not in recent:
            continue
        entry_id, games, faults = recent[count.version_id]
        games, faults = games + count.games, faults + count.faults
        if games < MIN_GAMES_TO_BENCH:
            recent[count.version_id] = (entry_id, games, faults)
        elif 2 * faults < games:
            recent[count.version_id] = (entry_id, 0, 0)
        else:
            del recent[count.version_id]
            _bench(ladder, entry_id, f"It faulted in {faults} of its last {games} games.")
    bulk_sql.update_rows(Entry, ["recent_games", "recent_faults"], recent.values())


def _bench(ladder: Ladder, entry_id: int, reason: str) -> None:
    entry = ladder.entries.select_related("bot", "version__bot").get(pk=entry_id)
    entries.set_state(entry, Entry.State.BENCHED, reason)
    entry.notify_owners(
        f"{entry.version} is benched on {ladder}, so it gets no new matches. {reason} "
        "Upload a new version to play again."
    )
