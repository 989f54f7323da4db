"""Formats the rows of the standings table. Doing this in Python halves the rendering time."""

import math
from collections import defaultdict
from collections.abc import Sequence

from arena.bots.copies import find_originals
from arena.bots.models import Bot
from arena.common.templatetags.common import signed
from arena.ladders.models import Entry, Ladder, RatedPlayer
from arena.ladders.presentation.charts import Axis

PROVISIONAL_HEADING = "Provisional: these bots have too few games to be ranked with those above"
# An arrow replaces the dot of a rating that lies beyond either end of the axis.
OFF_SCALE_ARROWS = {0.0: "◂", 100.0: "▸"}


def build_table_context(
    ladder: Ladder, entries: Sequence[Entry], username: str = ""
) -> dict[str, object]:
    """Return the context for standings.html. The bots that `username` owns are highlighted."""
    owner_names = defaultdict(list)
    ownerships = Bot.owners.through.objects.filter(bot__in=[entry.bot_id for entry in entries])
    for bot_id, name in ownerships.order_by("pk").values_list("bot", "user__username"):
        owner_names[bot_id].append(name)
    originals = find_originals(entry.version_id for entry in entries)
    rated = [entry.player for entry in entries if entry.player and _is_rated(entry.player)]
    axis = Axis.for_ratings((player.elo, player.margin or 0) for player in rated)

    rows, first_provisional = [], _find_first_provisional(entries)
    for entry in entries:
        player, owners = entry.player, owner_names[entry.bot_id]
        if player is None or entry.version is None:
            continue
        classes = {"provisional": player.is_provisional, "mine": username in owners}
        row: dict[str, object] = {
            "classes": " ".join(name for name, applies in classes.items() if applies),
            "id": entry.pk,
            "rank": entry.rank if player.boards else "\N{EN DASH}",
            "bot": entry.bot.name,
            "url": entry.get_absolute_url(),
            "byline": f"v{entry.version.number}" + (f" by {', '.join(owners)}" if owners else ""),
            "copy_of": originals.get(entry.version.pk),
            "games": f"{player.boards * ladder.sides:,}",
            "elo_note": "no games" if ladder.closed_at else "no games yet",
            "heading": PROVISIONAL_HEADING if entry is first_provisional else "",
        }
        if _is_rated(player):
            row |= _format_rating(player, axis) | _format_points(player)
        rows.append(row)
    return {"rows": rows, "ticks": axis.ticks()}


def _find_first_provisional(entries: Sequence[Entry]) -> Entry | None:
    """Return the first provisional entry, if it comes after an established one.

    The order by Elo starts again at that entry, so the table needs a heading above it.
    """
    seen_established = False
    for entry in entries:
        if (player := entry.player) and not player.is_anchor:
            if player.is_provisional:
                return entry if seen_established else None
            seen_established = True
    return None


def _is_rated(player: RatedPlayer) -> bool:
    return bool(player.boards) or player.is_anchor


def _format_rating(player: RatedPlayer, axis: Axis) -> dict[str, object]:
    margin = player.margin or 0
    low, high, middle = player.elo - margin, player.elo + margin, axis.position(player.elo)
    note = "provisional" if player.is_provisional else f"±{_format_elo(margin)}"
    elo = _format_elo(player.elo)
    interval = "fixed" if player.is_anchor else f"95%: {_format_elo(low)} to {_format_elo(high)}"
    return {
        "elo": elo,
        "elo_note": "fixed" if player.is_anchor else note,
        "interval": f"Elo {elo} ({interval})",
        "low": axis.position(low),
        "middle": middle,
        "high": axis.position(high),
        "arrow": OFF_SCALE_ARROWS.get(middle, ""),
    }


def _format_points(player: RatedPlayer) -> dict[str, object]:
    margin = "" if player.points_margin is None else f"±{player.points_margin:.1f}"
    return {
        "points": signed(player.points, 1),
        "points_note": "fixed" if player.is_anchor else margin,
    }


def _format_elo(elo: float) -> str:
    """Round halves up, so that the table agrees with the `floatformat` filter on other pages."""
    return str(math.floor(elo + 0.5))
