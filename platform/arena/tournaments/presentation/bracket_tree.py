"""A knockout as a tree of matches, and the parts of it that are worth showing at once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from arena.tournaments.presentation.spectator_view import Entrant, Pairing, Side, SpectatorView
from ranking.tournaments.bracket import BracketSlot, FromSlot, SlotSource
from ranking.tournaments.knockout import Knockout


@dataclass(frozen=True)
class Place:
    """One line of a match's box: who is there, or else where they will come from."""

    side: Side | None
    seed: int | None
    source: SlotSource
    source_number: int | None


@dataclass(frozen=True)
class Node:
    """A match. Its children are those whose winners it takes."""

    slot: BracketSlot
    number: int
    places: list[Place]
    pairing: Pairing | None
    children: tuple["Node", ...]

    @cached_property
    def rows(self) -> int:
        return sum(child.rows for child in self.children) or 1

    @cached_property
    def depth(self) -> int:
        return 1 + max((child.depth for child in self.children), default=0)

    @property
    def winner(self) -> int | None:
        return self.pairing.fixture.winner if self.pairing else None

    def walk(self) -> Iterator["Node"]:
        for child in self.children:
            yield from child.walk()
        yield self


class BracketTree:
    def __init__(self, shown: SpectatorView, knockout: Knockout) -> None:
        self._knockout = knockout
        self._entrants: dict[int, Entrant] = shown.entrants
        self._seeds = {entrant: seed for seed, entrant in enumerate(knockout.field, 1)}
        self._pairings = {p.fixture.key: p for p in shown.pairings(shown.knockout_fixtures)}
        self.nodes: dict[str, Node] = {}
        for slot in knockout.slots:
            # A bye is not drawn: whoever has one simply begins in the second round.
            if len(slot.sources) == 2 and knockout.is_needed(slot):
                self.nodes[slot.key] = self._node(slot)
        taken = {child.slot.key for node in self.nodes.values() for child in node.children}
        self.roots = [node for key, node in self.nodes.items() if key not in taken]
        self.last_round = max(node.slot.round for node in self.roots)

    def _node(self, slot: BracketSlot) -> Node:
        pairing = self._pairings.get(slot.key)
        sides = pairing.sides if pairing else map(self._side, slot.sources)
        places = [
            Place(
                side,
                self._seeds[side.entrant.seed] if side else None,
                source,
                self.nodes[source.key].number if isinstance(source, FromSlot) else None,
            )
            for side, source in zip(sides, slot.sources, strict=True)
        ]
        feeders = (s.key for s in slot.sources if isinstance(s, FromSlot) and s.takes == "winner")
        children = tuple(self.nodes[key] for key in feeders)
        return Node(slot, len(self.nodes) + 1, places, pairing, children)

    def _side(self, source: SlotSource) -> Side | None:
        entrant = self._knockout.entrant(source)
        return None if entrant is None else Side(self._entrants[entrant])

    def told(self, place: Place) -> str:
        """Who is in a place or will come there, by name as far as names are known."""
        if place.side:
            return place.side.entrant.name
        assert isinstance(place.source, FromSlot)
        earlier = self.nodes[place.source.key]
        names = [p.side.entrant.name for p in earlier.places if p.side]
        match = " v ".join(names) if len(names) == 2 else f"the bracket's match {earlier.number}"
        return f"the {place.source.takes} of {match}"

    def since(self, round: int) -> list[Node]:
        """The roots, without the matches before this round of the knockout."""

        def cut(node: Node) -> Node:
            later = (child for child in node.children if child.slot.round >= round)
            return replace(node, children=tuple(map(cut, later)))

        return [cut(root) for root in self.roots]

    def fitting_start(self, rows: int, columns: int) -> int:
        """The first round from which it all fits, but never so late as to lose the last results."""
        unsettled = (n for n in self.nodes.values() if not (n.pairing and n.pairing.fixture.result))
        latest = min((node.slot.round - 1 for node in unsettled), default=self.last_round)
        for round in range(1, latest):
            final = self.since(round)[0]
            if final.rows <= rows and final.depth <= columns:
                return round
        return max(1, latest)


def split_into_slides(roots: list[Node], rows: int, columns: int) -> list[list[Node]]:
    """Cut trees that are too large into their branches, and gather those into sheets that fit."""

    def branches(node: Node) -> list[Node]:
        if node.rows <= rows and node.depth <= columns:
            return [node]
        return [branch for child in node.children for branch in branches(child)]

    final = roots[0]
    sheets: list[list[Node]] = [[]]
    for branch in branches(final):
        if sum(node.rows for node in sheets[-1]) + branch.rows > rows:
            sheets.append([])
        sheets[-1].append(branch)
    return [roots] if sheets == [[final]] else sheets
