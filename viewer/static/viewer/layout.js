// Where everything lies on the felt, in hundredths of its width. A point is a thing's centre.

import { knows } from "./words.js";

const WIDE = {
  name: "wide",
  height: 68,
  card: 8.4,
  fan: { step: 3.7, gap: 1.2, width: 70, South: 60.1, North: 7.9 },
  rows: { step: 3.3, most: 7, margin: 2.5, top: 29, drop: 6.4, depth: 26 },
  plates: { South: [50, 50], North: [50, 18], West: [14.5, 18.5], East: [85.5, 18.5] },
  trick: { South: [50, 40], North: [50, 28], West: [40.5, 34], East: [59.5, 34] },
  calls: { South: [50, 40.5], North: [50, 27.5], West: [38, 34], East: [62, 34] },
};

const NARROW = {
  name: "narrow",
  height: 122,
  card: 13,
  fan: { step: 6.2, gap: 1.6, width: 82, South: 110.4, North: 11.6 },
  rows: { step: 4.1, most: 5, margin: 2, top: 55, drop: 9.2, depth: 35 },
  plates: { South: [50, 92.5], North: [50, 29.5], West: [17, 37.5], East: [83, 37.5] },
  trick: { South: [50, 73], North: [50, 48], West: [41, 60.5], East: [59, 60.5] },
  calls: { South: [50, 76], North: [50, 45], West: [41, 60.5], East: [59, 60.5] },
};

export const layoutFor = (width) => (width < 480 ? NARROW : WIDE);

/** At a table for two, each seat's discards lie where a third and a fourth hand would. */
export const DISCARDS = ["West", "East"];

const TILT = { South: -2, West: -5, North: 3, East: 5 };

const RED_AND_BLACK_BY_TURNS = [..."DCHS"];

/** Cards in runs of one suit. Face down they are one run, or the gaps would tell their suits. */
function runs(cards, open) {
  const suits = RED_AND_BLACK_BY_TURNS.map((suit) => cards.filter((card) => card[1] === suit));
  return (open ? suits : [cards]).filter((run) => run.length > 0);
}

function fan(layout, place, cards, open) {
  const { fan: shape } = layout;
  const groups = runs(cards, open);
  const gaps = (groups.length - 1) * shape.gap;
  const step = Math.min(shape.step, (shape.width - gaps) / Math.max(1, cards.length - 1));
  const left = 50 - (step * (cards.length - 1) + gaps) / 2;
  let n = 0;
  return groups.flatMap((group, g) =>
    group.map((card) => ({ card, x: left + step * n++ + g * shape.gap, y: shape[place] })),
  );
}

function wrap(cards, most) {
  const length = Math.ceil(cards.length / most);
  const each = Math.ceil(cards.length / length);
  return Array.from({ length }, (_, line) => cards.slice(line * each, (line + 1) * each));
}

function rows(layout, place, cards, open) {
  const { rows: shape } = layout;
  const lines = runs(cards, open)
    .reverse()
    .flatMap((run) => wrap(run, shape.most));
  const drop = Math.min(shape.drop, shape.depth / Math.max(1, lines.length - 1));
  const edge = shape.margin + layout.card / 2;
  return lines.flatMap((line, row) => {
    const left = place === "West" ? edge : 100 - edge - shape.step * (line.length - 1);
    return line.map((card, i) => ({ card, x: left + i * shape.step, y: shape.top + row * drop }));
  });
}

/**
 * For each card of the deck: its `pile`, its point, whether it is `open`, and the card whose
 * element shows it, `body`. Lowest first.
 */
export function arrange(layout, story, round, frame, viewpoint) {
  const spots = [];
  const lay = (pile, place, cards, open) => {
    // In the deck's order, a hidden hand does not tell where a card ranked in it.
    const ordered = open ? cards : round.deck.filter((card) => cards.includes(card));
    const spread = place in layout.fan ? fan : rows;
    spots.push(...spread(layout, place, ordered, open).map((spot) => ({ ...spot, pile, open })));
  };

  for (const { cards, winner } of round.tricks.slice(0, frame.gathered)) {
    const [x, y] = layout.plates[story.places[winner]];
    spots.push(...cards.map((card) => ({ card, pile: "gathered", x, y, open: true })));
  }
  story.places.forEach((place, seat) => {
    const looked = viewpoint === null || !frame.unseen.includes(seat);
    lay(`hand-${seat}`, place, frame.hands[seat], knows(viewpoint, seat) && looked);
    lay(`discards-${seat}`, DISCARDS[seat], frame.discards[seat], knows(viewpoint, seat));
  });
  spots.push(...stock(layout, story, frame, viewpoint));
  for (const [seat, card] of frame.trick) {
    const place = story.places[seat];
    const [x, y] = layout.trick[place];
    spots.push({ card, pile: "trick", x, y, open: true, tilt: TILT[place], seat });
  }
  const swapped = unseenSwaps(round, frame, viewpoint);
  return spots.map((spot) => ({ ...spot, body: swapped.get(spot.card) ?? spot.card }));
}

/**
 * Where a hidden seat discarded the top card, it and the next trade elements. So the card on offer
 * always moves to that seat's hand, and no movement tells what the seat chose.
 */
function unseenSwaps({ deck }, frame, viewpoint) {
  const unseen = frame.discards.filter((_, seat) => !knows(viewpoint, seat)).flat();
  const swapped = new Map();
  for (let top = 0; top < deck.length; top += 2) {
    if (!unseen.includes(deck[top])) continue;
    swapped.set(deck[top], deck[top + 1]).set(deck[top + 1], deck[top]);
  }
  return swapped;
}

function stock(layout, story, frame, viewpoint) {
  if (!story.draw) {
    const spot = { pile: "aside", x: 50, y: layout.fan.North, open: viewpoint === null };
    return frame.stock.map((card) => ({ ...spot, card }));
  }
  const [x, y] = layout.trick.West;
  const [top, ...rest] = frame.stock;
  const pile = rest.reverse().map((card, i) => {
    return { card, pile: "stock", x: x - i * 0.03, y: y - i * 0.03, open: false };
  });
  const offer = { card: top, pile: "offer", x: 100 - x, y, open: knows(viewpoint, frame.due) };
  return top ? [...pile, offer] : [];
}
