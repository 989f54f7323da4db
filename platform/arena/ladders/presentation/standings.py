"""The standings as a table shows them. Wording each row here takes half a template's time."""

import math
from collections import defaultdict
from collections.abc import Sequence

from arena.bots.models import Bot
from arena.ladders.models import Entry, Ladder, Player
from arena.ladders.presentation.charts import Axis

PROVISIONAL_HEADING = "Provisional: too few games to rank with the bots above"


def table(ladder: Ladder, entries: Sequence[Entry], reader: str = "") -> dict[str, object]:
    """What standings.html needs. The bots of the user called `reader` are marked."""
    owners = defaultdict(list)
    owned = Bot.owners.through.objects.filter(bot__in=[entry.bot_id for entry in entries])
    for bot, name in owned.order_by("pk").values_list("bot", "user__username"):
        owners[bot].append(name)
    rated = [entry.player for entry in entries if entry.player and _is_rated(entry.player)]
    axis = Axis.around((player.elo, player.margin or 0) for player in rated)

    rows, first_provisional = [], _first_provisional(entries)
    for entry in entries:
        player, names = entry.player, owners[entry.bot_id]
        if player is None or entry.version is None:
            continue
        classes = {"provisional": player.provisional, "mine": reader in names}
        row = {
            "classes": " ".join(name for name, applies in classes.items() if applies),
            "id": entry.pk,
            "rank": entry.rank if player.boards else "\N{EN DASH}",
            "bot": entry.bot.name,
            "url": entry.get_absolute_url(),
            "byline": f"v{entry.version.number}" + (f" by {', '.join(names)}" if names else ""),
            "games": f"{player.boards * ladder.sides:,}",
            "remark": "no games" if ladder.closed_at else "no games yet",
            "heading": PROVISIONAL_HEADING if entry is first_provisional else "",
        }
        rows.append(row | _rating(player, axis) if _is_rated(player) else row)
    return {"rows": rows, "ticks": axis.ticks()}


def _first_provisional(entries: Sequence[Entry]) -> Entry | None:
    """Where the provisional ratings begin after established ones, and the order of Elo restarts."""
    established = False
    for entry in entries:
        if (player := entry.player) and not player.is_anchor:
            if player.provisional:
                return entry if established else None
            established = True
    return None


def _is_rated(player: Player) -> bool:
    return bool(player.boards) or player.is_anchor


def _rating(player: Player, axis: Axis) -> dict[str, object]:
    margin = player.margin or 0
    low, high, middle = player.elo - margin, player.elo + margin, axis.at(player.elo)
    remark = "provisional" if player.provisional else f"±{_whole(margin)}"
    return {
        "elo": _whole(player.elo),
        "remark": "fixed" if player.is_anchor else remark,
        "interval": f"{_whole(low)} to {_whole(high)}",
        "low": axis.at(low),
        "middle": middle,
        "high": axis.at(high),
        "arrow": {0.0: "◂", 100.0: "▸"}.get(middle, ""),
    }


def _whole(number: float) -> str:
    """Halves go up, as with `floatformat` on the other pages."""
    return str(math.floor(number + 0.5))
