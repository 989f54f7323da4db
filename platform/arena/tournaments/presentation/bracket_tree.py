"""A knockout as a tree of matches, and ways to cut it into parts that fit on a page."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from arena.tournaments.presentation.spectator_view import Entrant, Pairing, Side, SpectatorView
from ranking.tournaments.bracket import BracketSlot, FromSlot, SlotSource
from ranking.tournaments.knockout import Knockout


@dataclass(frozen=True)
class BracketLine:
    """One of the two lines in a match's box: an entrant, or the match that one will come from."""

    side: Side | None
    # The seed in the knockout. After a league, it differs from the entrant's seed.
    seed: int | None
    source: SlotSource
    source_number: int | None


@dataclass(frozen=True)
class BracketNode:
    """A match in the bracket. Its children are the matches whose winners play in it."""

    slot: BracketSlot
    number: int
    lines: list[BracketLine]
    pairing: Pairing | None
    children: tuple["BracketNode", ...]

    @cached_property
    def rows(self) -> int:
        return sum(child.rows for child in self.children) or 1

    @cached_property
    def columns(self) -> int:
        return 1 + max((child.columns for child in self.children), default=0)

    @property
    def winner(self) -> int | None:
        return self.pairing.fixture.winner if self.pairing else None

    def fits_in(self, rows: int, columns: int) -> bool:
        return self.rows <= rows and self.columns <= columns

    def walk(self) -> Iterator["BracketNode"]:
        for child in self.children:
            yield from child.walk()
        yield self


class BracketTree:
    """`roots` holds the last final and then, if there is one, the match for third place."""

    def __init__(self, view: SpectatorView, knockout: Knockout) -> None:
        self._knockout = knockout
        self._entrants: dict[int, Entrant] = view.entrants
        self._seeds = {entrant: seed for seed, entrant in enumerate(knockout.field, 1)}
        self._pairings = {p.fixture.key: p for p in view.build_pairings(view.knockout_fixtures)}
        self.nodes: dict[str, BracketNode] = {}
        for slot in knockout.slots:
            # A bye gets no box. Its entrant first appears in the next round.
            if len(slot.sources) == 2 and knockout.is_needed(slot):
                self.nodes[slot.key] = self._build_node(slot)
        child_keys = {child.slot.key for node in self.nodes.values() for child in node.children}
        self.roots = [node for key, node in self.nodes.items() if key not in child_keys]
        self.last_round = max(node.slot.round for node in self.roots)

    def _build_node(self, slot: BracketSlot) -> BracketNode:
        pairing = self._pairings.get(slot.key)
        sides = pairing.sides if pairing else map(self._get_side, slot.sources)
        lines = [
            BracketLine(
                side,
                self._seeds[side.entrant.seed] if side else None,
                source,
                self.nodes[source.key].number if isinstance(source, FromSlot) else None,
            )
            for side, source in zip(sides, slot.sources, strict=True)
        ]
        keys = (s.key for s in slot.sources if isinstance(s, FromSlot) and s.takes == "winner")
        children = tuple(self.nodes[key] for key in keys)
        return BracketNode(slot, len(self.nodes) + 1, lines, pairing, children)

    def _get_side(self, source: SlotSource) -> Side | None:
        entrant = self._knockout.entrant(source)
        return None if entrant is None else Side(self._entrants[entrant])

    def describe_line(self, line: BracketLine) -> str:
        """Name the line's bot or, if it is not known yet, say "the winner of A v B"."""
        if line.side:
            return line.side.entrant.name
        assert isinstance(line.source, FromSlot)
        earlier = self.nodes[line.source.key]
        names = [each.side.entrant.name for each in earlier.lines if each.side]
        match = " v ".join(names) if len(names) == 2 else f"match {earlier.number} in the bracket"
        return f"the {line.source.takes} of {match}"

    def get_roots_from(self, round: int) -> list[BracketNode]:
        """Return the roots, without the matches before this round of the knockout."""

        def prune(node: BracketNode) -> BracketNode:
            kept = (child for child in node.children if child.slot.round >= round)
            return replace(node, children=tuple(map(prune, kept)))

        return [prune(root) for root in self.roots]

    def choose_first_round(self, rows: int, columns: int) -> int:
        """Return the earliest round from which the rest fits, but keep the latest results."""
        unsettled = (n for n in self.nodes.values() if not (n.pairing and n.pairing.fixture.result))
        latest = min((node.slot.round - 1 for node in unsettled), default=self.last_round)
        for round in range(1, latest):
            if self.get_roots_from(round)[0].fits_in(rows, columns):
                return round
        return max(1, latest)


def split_into_slides(roots: list[BracketNode], rows: int, columns: int) -> list[list[BracketNode]]:
    """Cut a bracket that is too large into branches, and group those into slides that fit."""

    def split(node: BracketNode) -> list[BracketNode]:
        if node.fits_in(rows, columns):
            return [node]
        return [branch for child in node.children for branch in split(child)]

    final = roots[0]
    slides: list[list[BracketNode]] = [[]]
    for branch in split(final):
        if sum(node.rows for node in slides[-1]) + branch.rows > rows:
            slides.append([])
        slides[-1].append(branch)
    return [roots] if slides == [[final]] else slides
