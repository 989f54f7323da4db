// Computes where everything is on the felt. Lengths are percentages of the felt's width, and a
// point is the centre of a thing. North's and South's cards form a fan, West's and East's rows.

import { canSeeHand, canSeePrivate } from "./viewpoint.js";

const WIDE = {
  name: "wide",
  height: 68,
  cardWidth: 8.4,
  fan: { spacing: 3.7, suitGap: 1.2, maxWidth: 70, y: { South: 60.1, North: 7.9 } },
  rows: { spacing: 3.3, maxCards: 7, margin: 2.5, top: 29, rowSpacing: 6.4, maxHeight: 26 },
  nameplates: { South: [50, 50], North: [50, 18], West: [14.5, 18.5], East: [85.5, 18.5] },
  trick: { South: [50, 40], North: [50, 28], West: [40.5, 34], East: [59.5, 34] },
  speechBubbles: { South: [50, 40.5], North: [50, 27.5], West: [38, 34], East: [62, 34] },
};

const NARROW = {
  name: "narrow",
  height: 122,
  cardWidth: 13,
  fan: { spacing: 6.2, suitGap: 1.6, maxWidth: 82, y: { South: 110.4, North: 11.6 } },
  rows: { spacing: 4.1, maxCards: 5, margin: 2, top: 55, rowSpacing: 9.2, maxHeight: 35 },
  nameplates: { South: [50, 92.5], North: [50, 29.5], West: [17, 37.5], East: [83, 37.5] },
  trick: { South: [50, 73], North: [50, 48], West: [41, 60.5], East: [59, 60.5] },
  speechBubbles: { South: [50, 76], North: [50, 45], West: [41, 60.5], East: [59, 60.5] },
};

const MIN_WIDE_PX = 480;

export const chooseLayout = (widthPx) => (widthPx < MIN_WIDE_PX ? NARROW : WIDE);

/** With two players, each seat's discards are shown where a third or fourth hand would be. */
export const DISCARD_DIRECTIONS = ["West", "East"];

export const TILT_DEGREES = { South: -2, West: -5, North: 3, East: 5 };
// Red and black alternate, so that neighbouring suits are easy to tell apart.
const SUIT_ORDER = [..."DCHS"];
// Each card of the stock is shifted this much, so that the pile seems to have a thickness.
const STOCK_OFFSET = 0.03;

/** Face-down cards form one group, because gaps between groups would reveal their suits. */
export function groupBySuit(cards, isFaceUp) {
  const suits = SUIT_ORDER.map((suit) => cards.filter((card) => card[1] === suit));
  return (isFaceUp ? suits : [cards]).filter((group) => group.length > 0);
}

function placeInFan({ fan }, direction, cards, isFaceUp) {
  const groups = groupBySuit(cards, isFaceUp);
  const gaps = (groups.length - 1) * fan.suitGap;
  const spacing = Math.min(fan.spacing, (fan.maxWidth - gaps) / Math.max(1, cards.length - 1));
  const left = 50 - (spacing * (cards.length - 1) + gaps) / 2;
  let cardIndex = 0;
  return groups.flatMap((group, groupIndex) =>
    group.map((card) => {
      const x = left + spacing * cardIndex++ + groupIndex * fan.suitGap;
      return { card, x, y: fan.y[direction] };
    }),
  );
}

export function splitEvenly(cards, maxCards) {
  const length = Math.ceil(cards.length / maxCards);
  const size = Math.ceil(cards.length / length);
  return Array.from({ length }, (_, i) => cards.slice(i * size, (i + 1) * size));
}

function placeInRows(layout, direction, cards, isFaceUp) {
  const { spacing, maxCards, margin, top, rowSpacing, maxHeight } = layout.rows;
  const rows = groupBySuit(cards, isFaceUp)
    .reverse()
    .flatMap((group) => splitEvenly(group, maxCards));
  const rowHeight = Math.min(rowSpacing, maxHeight / Math.max(1, rows.length - 1));
  const edge = margin + layout.cardWidth / 2;
  return rows.flatMap((row, rowIndex) => {
    const left = direction === "West" ? edge : 100 - edge - spacing * (row.length - 1);
    const y = top + rowIndex * rowHeight;
    return row.map((card, i) => ({ card, x: left + i * spacing, y, isInRow: true }));
  });
}

/**
 * Returns a placement for each card of the deck, from the bottom layer to the top. It has the
 * `card`, its `pile`, `x`, `y` and `isFaceUp`, and the `elementKey` of the element that shows it.
 */
export function placeCards(layout, payload, round, frame, viewpoint) {
  const placements = [];
  const addPile = (pile, direction, cards, isFaceUp) => {
    // Hidden cards keep the deck's order, so a played card does not reveal its rank in the hand.
    const ordered = isFaceUp ? cards : round.deck.filter((card) => cards.includes(card));
    const place = direction in layout.fan.y ? placeInFan : placeInRows;
    for (const placement of place(layout, direction, ordered, isFaceUp)) {
      placements.push({ ...placement, pile, isFaceUp });
    }
  };

  for (const { cards, winner } of round.tricks.slice(0, frame.gathered)) {
    const [x, y] = layout.nameplates[payload.places[winner]];
    placements.push(...cards.map((card) => ({ card, pile: "collected", x, y, isFaceUp: true })));
  }
  payload.places.forEach((direction, seat) => {
    addPile(`hand-${seat}`, direction, frame.hands[seat], canSeeHand(viewpoint, seat, frame));
    const showsDiscards = canSeePrivate(viewpoint, seat);
    addPile(`discards-${seat}`, DISCARD_DIRECTIONS[seat], frame.discards[seat], showsDiscards);
  });
  placements.push(...placeStock(layout, payload, frame, viewpoint));
  for (const [seat, card] of frame.trick) {
    const direction = payload.places[seat];
    const [x, y] = layout.trick[direction];
    const tilt = TILT_DEGREES[direction];
    placements.push({ card, pile: "trick", x, y, isFaceUp: true, tilt, seat });
  }
  const swaps = getElementSwaps(round, frame, viewpoint);
  return placements.map((each) => ({ ...each, elementKey: swaps.get(each.card) ?? each.card }));
}

/**
 * When a hidden seat discards the offered card, that card swaps elements with the one it takes.
 * So the offered element always moves to the hand, and the animation does not reveal the choice.
 */
function getElementSwaps(round, frame, viewpoint) {
  const hidden = frame.discards.filter((_, seat) => !canSeePrivate(viewpoint, seat)).flat();
  const swaps = new Map();
  for (const [offered, taken] of round.declined) {
    if (hidden.includes(offered)) swaps.set(offered, taken).set(taken, offered);
  }
  return swaps;
}

/** Places the cards that were not dealt: the pile to draw from, or the card that is set aside. */
function placeStock(layout, payload, frame, viewpoint) {
  if (!payload.draw) {
    const placement = { pile: "aside", x: 50, y: layout.fan.y.North, isFaceUp: viewpoint === null };
    return frame.stock.map((card) => ({ ...placement, card }));
  }
  const [x, y] = layout.trick.West;
  const [offered, ...rest] = frame.stock;
  if (!offered) return [];
  const pile = rest.reverse().map((card, i) => {
    const offset = i * STOCK_OFFSET;
    return { card, pile: "stock", x: x - offset, y: y - offset, isFaceUp: false };
  });
  const isFaceUp = canSeePrivate(viewpoint, frame.due);
  return [...pile, { card: offered, pile: "offer", x: 100 - x, y, isFaceUp }];
}
