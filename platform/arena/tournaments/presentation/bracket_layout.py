"""Where a bracket's boxes, lines and headings go, in the units of its SVG."""

from dataclasses import dataclass

from arena.tournaments.presentation.bracket_tree import Node
from ranking.tournaments.bracket import BracketSection

# bracket.css fills boxes of this size.
BOX_WIDTH, BOX_HEIGHT = 196, 52
COLUMN, ROW = BOX_WIDTH + 38, BOX_HEIGHT + 18
# Folded, a bracket is held by the screen's width and has height to spare.
FOLDED_ROW = ROW + 40
HEADING = 34
MARGIN = 24
# A line bends this far before a box, which leaves room for the match's number.
BEND = 26
BANDS = (BracketSection.UPPER, BracketSection.LOWER)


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


class BracketLayout:
    """Each match without an earlier one takes a row, and any other stands between its feeders."""

    box_width, box_height = BOX_WIDTH, BOX_HEIGHT

    def __init__(self, roots: list[Node], folded: bool = False) -> None:
        """A folded bracket has its halves facing each other, which suits a wide screen."""
        self.folded = folded
        self.boxes: list[Box] = []
        self.links: list[Link] = []
        self.headings: list[Heading] = []
        self._columns = _columns([node for root in roots for node in root.walk()])
        self._band_tops: dict[BracketSection, int] = {}
        self._free_y = 0
        self._mirrored = False
        final, *others = roots
        if folded:
            self._fold(final)
        else:
            self._place(final)
        for root in others:
            self._place(root)
        self.boxes.sort(key=lambda box: box.node.number)
        self.width = max(box.x for box in self.boxes) + BOX_WIDTH + 4
        self.height = max(box.y for box in self.boxes) + ROW

    def _fold(self, final: Node) -> None:
        """The final stands above the gap between the semi-finals."""
        left = self._place(final.children[0])
        self._mirrored, self._free_y = True, HEADING
        right = self._place(final.children[1])
        box = self._add(final, (left.x + right.x) // 2, min(left.y, right.y) - ROW - HEADING)
        for half, edge in ((left, left.x + BOX_WIDTH), (right, right.x)):
            path = (
                f"M{edge} {half.y + BOX_HEIGHT // 2}H{box.x + BOX_WIDTH // 2}V{box.y + BOX_HEIGHT}"
            )
            self.links.append(Link(path, half.node.winner))
        self._head(box, box.y - HEADING)

    def _place(self, node: Node) -> Box:
        slot = node.slot
        if slot.section == BracketSection.THIRD:
            final = self.boxes[-1]
            drop = 2 * (ROW + HEADING) + ROW if self.folded else ROW + HEADING + 16
            box = self._add(node, final.x, final.y + drop)
        else:
            feeders = [self._place(child) for child in node.children]
            y = (feeders[0].y + feeders[-1].y) // 2 if feeders else self._next_row(slot.section)
            column = self._columns[slot.section, slot.round]
            if self._mirrored:
                column = 2 * max(self._columns.values()) - 1 - column
            box = self._add(node, MARGIN + COLUMN * column, y)
            self.links += (_link(feeder, box) for feeder in feeders)
        self._head(box, self._band_tops[slot.section] if slot.section in BANDS else box.y - HEADING)
        return box

    def _add(self, node: Node, x: int, y: int) -> Box:
        self.boxes.append(Box(node, x, y))
        return self.boxes[-1]

    def _head(self, box: Box, top: int) -> None:
        heading = Heading(box.node.slot.title, box.x, top + HEADING - 12)
        if heading not in self.headings:
            self.headings.append(heading)

    def _next_row(self, section: BracketSection) -> int:
        if section not in self._band_tops:
            self._band_tops[section] = self._free_y + (16 if self._band_tops else 0)
            self._free_y = self._band_tops[section] + HEADING
        y = self._free_y
        self._free_y += FOLDED_ROW if self.folded else ROW
        return y


def _columns(nodes: list[Node]) -> dict[tuple[BracketSection, int], int]:
    """Each band has its own rounds side by side, and the finals follow the longer band."""
    columns: dict[tuple[BracketSection, int], int] = {}
    for band in BANDS:
        rounds = sorted({node.slot.round for node in nodes if node.slot.section == band})
        columns |= {(band, round): column for column, round in enumerate(rounds)}
    last = max(columns.values(), default=-1)
    finals = (
        node.slot
        for node in nodes
        if node.slot.section in (BracketSection.FINAL, BracketSection.RESET)
    )
    return columns | {(slot.section, slot.round): last + n for n, slot in enumerate(finals, 1)}


def _link(start: Box, end: Box) -> Link:
    middle = BOX_HEIGHT // 2
    if start.x < end.x:
        leaves, arrives, bend = start.x + BOX_WIDTH, end.x, end.x - BEND
    else:
        leaves, arrives, bend = start.x, end.x + BOX_WIDTH, start.x - BEND
    path = f"M{leaves} {start.y + middle}H{bend}V{end.y + middle}H{arrives}"
    return Link(path, start.node.winner)
