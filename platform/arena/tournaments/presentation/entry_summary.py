"""One entry's standing, matches and next opponents, as spectators may see them."""

from dataclasses import dataclass
from typing import NamedTuple

from arena.tournaments.models import Entry
from arena.tournaments.presentation.bracket_tree import BracketTree
from arena.tournaments.presentation.scores import Scorecard, get_scorecard
from arena.tournaments.presentation.spectator_view import Pairing, SpectatorView
from ranking.tournaments import EntrantStanding


class NextMatch(NamedTuple):
    title: str
    # Names, or words such as "the winner of A v B".
    opponents: str


@dataclass(frozen=True)
class EntrySummary:
    entry: Entry
    standing: EntrantStanding | None
    next_match: NextMatch | None
    card: Scorecard | None


def get_entry_pairings(view: SpectatorView, entry: Entry) -> list[Pairing]:
    return view.build_pairings(view.get_fixtures().filter(entries=entry))


def summarise_entry(
    view: SpectatorView, entry: Entry, next_matches: dict[int, NextMatch]
) -> EntrySummary:
    standings = view.tournament.progress.standings
    standing = next((each for each in standings if each.entrant == entry.seed), None)
    card = get_scorecard(view.tournament, view.tournament.progress.scores, entry.seed)
    return EntrySummary(entry, standing, next_matches.get(entry.seed or 0), card)


def find_next_matches(view: SpectatorView) -> dict[int, NextMatch]:
    """Return the next match of each entrant that has one, by seed."""
    found: dict[int, NextMatch] = {}
    if not view.tournament.is_in_progress or view.tournament.is_gauntlet:
        return found
    # Earlier rounds have no open fixture, and in a long round robin they would be slow to load.
    fixtures = view.get_fixtures().filter(round__gte=view.tournament.progress.current_round)
    for pairing in view.build_pairings(fixtures):
        if not pairing.fixture.result and not pairing.is_bye:
            for side in pairing.sides:
                opponents = " and ".join(s.entrant.name for s in pairing.sides if s is not side)
                found.setdefault(side.entrant.seed, NextMatch(pairing.title, opponents))
    if view.knockout:
        tree = BracketTree(view, view.knockout)
        for node in tree.nodes.values():
            for line, other in zip(node.lines, reversed(node.lines), strict=True):
                if line.side and node.pairing is None:
                    next_match = NextMatch(node.slot.title, tree.describe_line(other))
                    found.setdefault(line.side.entrant.seed, next_match)
    return found
