"""Where a bracket's boxes, lines and headings go, in the units of its SVG."""

from dataclasses import dataclass

from arena.tournaments.tree import Node
from ranking.tournaments.bracket import Section

# bracket.css fills boxes of this size.
BOX_WIDTH, BOX_HEIGHT = 196, 52
COLUMN, ROW = BOX_WIDTH + 44, BOX_HEIGHT + 18
HEADING = 34
MARGIN = 24
BANDS = (Section.UPPER, Section.LOWER)


@dataclass(frozen=True)
class Box:
    node: Node
    x: int
    y: int


@dataclass(frozen=True)
class Link:
    """The line from a match to its winner's next. `seed` is that winner, once there is one."""

    path: str
    seed: int | None


@dataclass(frozen=True)
class Heading:
    text: str
    x: int
    y: int


class Drawing:
    """Each match without an earlier one takes a row, and any other stands between its feeders."""

    box_width, box_height = BOX_WIDTH, BOX_HEIGHT

    def __init__(self, roots: list[Node]) -> None:
        self.boxes: list[Box] = []
        self.links: list[Link] = []
        self._headings: dict[tuple[Section, int], Heading] = {}
        self._columns = _columns([node for root in roots for node in root.walk()])
        self._band_tops: dict[Section, int] = {}
        self._free_y = 0
        for root in roots:
            self._place(root)
        self.headings = list(self._headings.values())
        self.boxes.sort(key=lambda box: box.node.number)
        self.width = max(box.x for box in self.boxes) + BOX_WIDTH + 4
        self.height = max(box.y for box in self.boxes) + ROW

    def _place(self, node: Node) -> Box:
        slot = node.slot
        feeders = [self._place(child) for child in node.children]
        x = MARGIN + COLUMN * self._columns[slot.section, slot.round]
        if feeders:
            y = (feeders[0].y + feeders[-1].y) // 2
        elif slot.section == Section.THIRD:
            y = self.boxes[-1].y + ROW + HEADING + 16
        else:
            y = self._next_row(slot.section)
        box = Box(node, x, y)
        self.boxes.append(box)
        self.links += (_link(feeder, box) for feeder in feeders)
        top = self._band_tops[slot.section] if slot.section in BANDS else y - HEADING
        self._headings[slot.section, slot.round] = Heading(slot.title, x, top + HEADING - 12)
        return box

    def _next_row(self, section: Section) -> int:
        if section not in self._band_tops:
            self._band_tops[section] = self._free_y + (16 if self._band_tops else 0)
            self._free_y = self._band_tops[section] + HEADING
        self._free_y += ROW
        return self._free_y - ROW


def _columns(nodes: list[Node]) -> dict[tuple[Section, int], int]:
    """Each band has its own rounds side by side, and the finals follow the longer band."""
    columns = {}
    for band in BANDS:
        rounds = sorted({node.slot.round for node in nodes if node.slot.section == band})
        columns |= {(band, round): column for column, round in enumerate(rounds)}
    last = max(columns.values(), default=-1)
    for node in nodes:
        if node.slot.section not in BANDS:
            last += node.slot.section != Section.THIRD
            columns[node.slot.section, node.slot.round] = last
    return columns


def _link(start: Box, end: Box) -> Link:
    middle = BOX_HEIGHT // 2
    bend = end.x - (COLUMN - BOX_WIDTH) // 2 - 4
    pairing = start.node.pairing
    return Link(
        f"M{start.x + BOX_WIDTH} {start.y + middle}H{bend}V{end.y + middle}H{end.x}",
        pairing.fixture.winner if pairing else None,
    )
