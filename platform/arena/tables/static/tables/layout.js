// Computes where everything is on a live table. As in the viewer, lengths are percentages of the
// felt's width. The player sits at the bottom, with cards that are large enough for a finger.

import { groupBySuit, splitEvenly } from "../viewer/layout.js";

const WIDE = {
  name: "wide",
  height: 64,
  cardWidth: 10,
  hand: { spacing: 5.8, suitGap: 1.2, maxWidth: 84, maxCards: Infinity, y: 55.4, rowSpacing: 0 },
  backs: { spacing: 1.25, maxWidth: 14, rise: 3.4 },
  nameplates: { South: [50, 43.4], North: [50, 8.6], West: [14, 27], East: [86, 27] },
  trick: { South: [50, 32], North: [50, 20.4], West: [40.6, 26.2], East: [59.4, 26.2] },
  speechBubbles: { South: [68, 43.4], North: [68, 8.6], West: [14, 34.5], East: [86, 34.5] },
  stock: [44, 19.6],
  offer: [56, 19.6],
};

const NARROW = {
  name: "narrow",
  height: 132,
  cardWidth: 17,
  hand: { spacing: 12.4, suitGap: 1, maxWidth: 78, maxCards: 9, y: 117.5, rowSpacing: 15.5 },
  backs: { spacing: 1.2, maxWidth: 14, rise: 6.5 },
  nameplates: { South: [50, 81.5], North: [50, 14], West: [17, 39], East: [83, 39] },
  trick: { South: [50, 61], North: [50, 35], West: [39.5, 50], East: [60.5, 50] },
  speechBubbles: { South: [76, 81.5], North: [50, 26], West: [40.5, 39], East: [59.5, 39] },
  stock: [39.5, 36],
  offer: [60.5, 36],
};

const MIN_WIDE_PX = 480;

export const chooseLayout = (widthPx) => (widthPx < MIN_WIDE_PX ? NARROW : WIDE);

/** Returns each card with its `x` and `y`, from left to right and from the top row down. */
export function placeHand({ hand }, cards) {
  const rows = splitEvenly(groupBySuit(cards, true).flat(), Math.min(hand.maxCards, cards.length));
  return rows.flatMap((row, rowIndex) => {
    const suits = [...new Set(row.map((card) => card[1]))];
    const gaps = (suits.length - 1) * hand.suitGap;
    const spacing = Math.min(hand.spacing, (hand.maxWidth - gaps) / Math.max(1, row.length - 1));
    const left = 50 - (spacing * (row.length - 1) + gaps) / 2;
    const y = hand.y - (rows.length - 1 - rowIndex) * hand.rowSpacing;
    return row.map((card, i) => {
      return { card, x: left + spacing * i + suits.indexOf(card[1]) * hand.suitGap, y };
    });
  });
}

/** Fans out another seat's hidden cards behind its nameplate. */
export function placeBacks({ backs, nameplates }, position, count) {
  const [x, y] = nameplates[position];
  return Array.from({ length: count }, (_, i) => {
    const offset = (i - (count - 1) / 2) * Math.min(backs.spacing, backs.maxWidth / count);
    return { x: x + offset, y: y - backs.rise, tilt: offset * 1.2 };
  });
}
