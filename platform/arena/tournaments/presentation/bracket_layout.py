"""The positions of a bracket's boxes, connectors and headings, in SVG units."""

from dataclasses import dataclass

from arena.tournaments.presentation.bracket_tree import BracketNode
from ranking.tournaments.bracket import BracketSection

# bracket.css assumes boxes of this height.
BOX_WIDTH, BOX_HEIGHT = 196, 52
COLUMN_GAP, ROW_HEIGHT = 38, BOX_HEIGHT + 18
# A folded bracket is limited by the screen's width, so its rows can be further apart.
FOLDED_ROW_HEIGHT = ROW_HEIGHT + 40
HEADING_HEIGHT = 34
MARGIN = 24
SECTION_GAP = 16
# A connector bends this far before a box, which leaves room for the match's number.
BEND_OFFSET = 26
# These sections are drawn as horizontal bands, one above the other.
BANDS = (BracketSection.UPPER, BracketSection.LOWER)


@dataclass(frozen=True)
class Box:
    node: BracketNode
    x: int
    y: int


@dataclass(frozen=True)
class Connector:
    """The line from a match to its winner's next match. `seed` is the winner, once known."""

    path: str
    seed: int | None


@dataclass(frozen=True)
class Heading:
    text: str
    x: int
    y: int


class BracketLayout:
    """A match with no children takes the next row. Any other is centred on its children."""

    box_height = BOX_HEIGHT

    def __init__(
        self, roots: list[BracketNode], is_folded: bool = False, box_width: int = BOX_WIDTH
    ) -> None:
        """In a folded bracket the two halves face each other, which suits a wide screen."""
        self.is_folded = is_folded
        self.box_width = box_width
        self.boxes: list[Box] = []
        self.connectors: list[Connector] = []
        self.headings: list[Heading] = []
        self._columns = _assign_columns([node for root in roots for node in root.walk()])
        self._band_tops: dict[BracketSection, int] = {}
        self._next_y = 0
        self._is_mirrored = False
        final, *others = roots
        if is_folded:
            self._place_folded(final)
        else:
            self._place(final)
        for root in others:
            self._place(root)
        self.boxes.sort(key=lambda box: box.node.number)
        self.width = max(box.x for box in self.boxes) + box_width + 4
        self.height = max(box.y for box in self.boxes) + ROW_HEIGHT

    def _place_folded(self, final: BracketNode) -> None:
        """Place the two halves, with the final above the gap between the semi-finals."""
        left = self._place(final.children[0])
        self._is_mirrored, self._next_y = True, HEADING_HEIGHT
        right = self._place(final.children[1])
        y = min(left.y, right.y) - ROW_HEIGHT - HEADING_HEIGHT
        box = self._add_box(final, (left.x + right.x) // 2, y)
        for half, edge in ((left, left.x + self.box_width), (right, right.x)):
            middle = box.x + self.box_width // 2
            path = f"M{edge} {half.y + BOX_HEIGHT // 2}H{middle}V{box.y + BOX_HEIGHT}"
            self.connectors.append(Connector(path, half.node.winner))
        self._add_heading(box, box.y - HEADING_HEIGHT)

    def _place(self, node: BracketNode) -> Box:
        slot = node.slot
        if slot.section == BracketSection.THIRD:
            final = self.boxes[-1]
            titled_row = ROW_HEIGHT + HEADING_HEIGHT
            drop = 2 * titled_row + ROW_HEIGHT if self.is_folded else titled_row + SECTION_GAP
            box = self._add_box(node, final.x, final.y + drop)
        else:
            child_boxes = [self._place(child) for child in node.children]
            if child_boxes:
                y = (child_boxes[0].y + child_boxes[-1].y) // 2
            else:
                y = self._take_next_row(slot.section)
            column = self._columns[slot.section, slot.round]
            if self._is_mirrored:
                column = 2 * max(self._columns.values()) - 1 - column
            box = self._add_box(node, MARGIN + (self.box_width + COLUMN_GAP) * column, y)
            self.connectors += (_connect(child, box, self.box_width) for child in child_boxes)
        top = self._band_tops[slot.section] if slot.section in BANDS else box.y - HEADING_HEIGHT
        self._add_heading(box, top)
        return box

    def _add_box(self, node: BracketNode, x: int, y: int) -> Box:
        self.boxes.append(Box(node, x, y))
        return self.boxes[-1]

    def _add_heading(self, box: Box, top: int) -> None:
        heading = Heading(box.node.slot.title, box.x, top + HEADING_HEIGHT - 12)
        if heading not in self.headings:
            self.headings.append(heading)

    def _take_next_row(self, section: BracketSection) -> int:
        if section not in self._band_tops:
            self._band_tops[section] = self._next_y + (SECTION_GAP if self._band_tops else 0)
            self._next_y = self._band_tops[section] + HEADING_HEIGHT
        y = self._next_y
        self._next_y += FOLDED_ROW_HEIGHT if self.is_folded else ROW_HEIGHT
        return y


def _assign_columns(nodes: list[BracketNode]) -> dict[tuple[BracketSection, int], int]:
    """Give each round of a band its own column. The finals come after the longer band."""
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


def _connect(start: Box, end: Box, box_width: int) -> Connector:
    middle = BOX_HEIGHT // 2
    if start.x < end.x:
        start_x, end_x, bend_x = start.x + box_width, end.x, end.x - BEND_OFFSET
    else:
        start_x, end_x, bend_x = start.x, end.x + box_width, start.x - BEND_OFFSET
    path = f"M{start_x} {start.y + middle}H{bend_x}V{end.y + middle}H{end_x}"
    return Connector(path, start.node.winner)
