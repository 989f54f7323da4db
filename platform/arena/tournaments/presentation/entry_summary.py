"""An entrant's way through a tournament, as spectators may see it."""

from dataclasses import dataclass

from arena.tournaments.models import Entry
from arena.tournaments.presentation.bracket_tree import BracketTree
from arena.tournaments.presentation.spectator_view import Pairing, SpectatorView
from ranking.tournaments import EntrantStanding

# For each seed that has one: its next match's title, and its opponents.
NextMatches = dict[int, tuple[str, str]]


@dataclass(frozen=True)
class Outlook:
    """`opponents` is in words: names, or where the opponent will come from."""

    entry: Entry
    standing: EntrantStanding | None
    title: str
    opponents: str


def path(shown: SpectatorView, entry: Entry) -> list[Pairing]:
    return shown.pairings(shown.fixtures().filter(entries=entry))


def outlook(shown: SpectatorView, entry: Entry, coming: NextMatches) -> Outlook:
    """Where an entry stands, and whom it meets next."""
    standings = shown.tournament.progress.standings
    standing = next((line for line in standings if line.entrant == entry.seed), None)
    return Outlook(entry, standing, *coming.get(entry.seed or 0, ("", "")))


def next_matches(shown: SpectatorView) -> NextMatches:
    coming: NextMatches = {}
    if not shown.tournament.is_under_way:
        return coming
    # No earlier round has an open fixture, which spares a long round robin its past.
    for pairing in shown.pairings(
        shown.fixtures().filter(round__gte=shown.tournament.progress.round)
    ):
        if not pairing.fixture.result and len(pairing.sides) > 1:
            for side in pairing.sides:
                others = " and ".join(s.entrant.name for s in pairing.sides if s is not side)
                coming.setdefault(side.entrant.seed, (pairing.title, others))
    if shown.knockout:
        tree = BracketTree(shown, shown.knockout)
        for node in tree.nodes.values():
            for place, other in zip(node.places, reversed(node.places), strict=True):
                if place.side and node.pairing is None:
                    coming.setdefault(place.side.entrant.seed, (node.slot.title, tree.told(other)))
    return coming
