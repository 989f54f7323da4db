"""An entrant's way through a tournament, as spectators may see it."""

from dataclasses import dataclass

from arena.tournaments.caching import once_a_revision
from arena.tournaments.models import Entry
from arena.tournaments.shown import Pairing, Shown
from arena.tournaments.tree import Tree
from ranking.tournaments import Standing


@dataclass(frozen=True)
class Outlook:
    """`opponents` is in words: names, or where the opponent will come from."""

    entry: Entry
    standing: Standing | None
    title: str
    opponents: str


def path(shown: Shown, entry: Entry) -> list[Pairing]:
    return shown.pairings(shown.fixtures().filter(entries=entry))


def outlook(shown: Shown, entry: Entry) -> Outlook:
    """Where an entry stands, and whom it meets next."""
    tournament = shown.tournament
    standing = next((s for s in tournament.progress.standings if s.entrant == entry.seed), None)
    if not (entry.seed and tournament.is_under_way):
        return Outlook(entry, standing, "", "")
    coming = once_a_revision(tournament, "next-matches", lambda: _next_matches(shown))
    return Outlook(entry, standing, *coming.get(entry.seed, ("", "")))


def _next_matches(shown: Shown) -> dict[int, tuple[str, str]]:
    """For each seed that has one, its next match's title and its opponents."""
    coming: dict[int, tuple[str, str]] = {}
    # No earlier round has an open fixture, which spares a long round robin its past.
    for pairing in shown.pairings(
        shown.fixtures().filter(round__gte=shown.tournament.progress.round)
    ):
        if not pairing.fixture.result and len(pairing.sides) > 1:
            for side in pairing.sides:
                others = " and ".join(s.entrant.name for s in pairing.sides if s is not side)
                coming.setdefault(side.entrant.seed, (pairing.title, others))
    if shown.knockout:
        tree = Tree(shown, shown.knockout)
        for node in tree.nodes.values():
            for place, other in zip(node.places, reversed(node.places), strict=True):
                if place.side and node.pairing is None:
                    coming.setdefault(place.side.entrant.seed, (node.slot.title, tree.told(other)))
    return coming
