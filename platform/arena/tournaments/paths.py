"""An entrant's way through a tournament, as spectators may see it."""

from dataclasses import dataclass

from arena.tournaments.models import Entry
from arena.tournaments.shown import Line, Pairing, Shown
from arena.tournaments.tree import Tree


@dataclass(frozen=True)
class Outlook:
    """`opponents` is in words: names, or where the opponent will come from."""

    entry: Entry
    line: Line | None = None
    title: str = ""
    opponents: str = ""


def path(shown: Shown, entry: Entry) -> list[Pairing]:
    return shown.pairings(shown.fixtures().filter(entries=entry))


def outlooks(shown: Shown, entries: list[Entry]) -> list[Outlook]:
    """Where these entries stand, and whom each meets next."""
    tournament = shown.tournament
    if not entries or not tournament.size:
        return [Outlook(entry) for entry in entries]
    lines = {line.entrant.seed: line for line in shown.standings}
    # No earlier round has an open fixture, which spares a long round robin its past.
    ahead = shown.fixtures().filter(entries__in=entries, round__gte=tournament.progress.round)
    coming = [p for p in shown.pairings(ahead.distinct()) if not p.fixture.result]
    tree = (
        Tree(shown, shown.knockout) if tournament.progress.has_bracket and shown.knockout else None
    )
    found = []
    for entry in entries:
        line = lines.get(entry.seed or 0)
        playing = line and tournament.is_under_way and not line.entrant.is_out
        found.append(Outlook(entry, line, *(_next(line, coming, tree) if line and playing else ())))
    return found


def _next(line: Line, coming: list[Pairing], tree: Tree | None) -> tuple[str, str]:
    for pairing in coming:
        others = [side.entrant.name for side in pairing.sides if side.entrant != line.entrant]
        if 0 < len(others) < len(pairing.sides):
            return pairing.title, " and ".join(others)
    if tree and (node := tree.next_for(line.entrant)):
        other = next(p for p in node.places if not (p.side and p.side.entrant == line.entrant))
        return node.slot.title, other.side.entrant.name if other.side else tree.told(other)
    return "", ""
