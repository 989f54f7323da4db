// What a review draws on a table: marks on cards and bids, and the value of each legal card.

import { html } from "./dom.js";
import { placeAt } from "./felt.js";
import { getDifference, getPhase, sortByLoss } from "./review.js";
import { BEST_SYMBOL, createMark, formatPoints } from "./review-text.js";

// Where a label is, from its card's top left corner, in card widths. Cards overlap, so a value
// goes under the rank and suit, which is the part that is always seen.
const VALUE_OFFSET = [0.19, 0.66];
const MARK_OFFSET = [0.5, 0.7];
const CARD_RATIO = 7 / 5;

function placeOnCard(element, { cardWidth }, { x, y }, [right, down]) {
  return placeAt(element, [x + (right - 0.5) * cardWidth, y + (down - CARD_RATIO / 2) * cardWidth]);
}

function createValueLabel(verdict, value, { pile, isInRow }) {
  const difference = getDifference(verdict, value);
  const isBest = difference === 0;
  const text = isBest ? BEST_SYMBOL : formatPoints(difference);
  const label = html("span", { class: "v-card-value", "data-for": value.action }, text);
  label.classList.toggle("v-best", isBest);
  label.classList.toggle("v-in-hand", pile !== "trick");
  label.classList.toggle("v-in-row", Boolean(isInRow));
  label.classList.toggle("v-long", text.length > 3);
  return label;
}

/** `decisions` are the round's so far. `verdict` is the one whose cards' values are shown. */
export function createCardLabels(layout, placements, decisions, verdict) {
  const values = verdict?.values ?? [];
  return placements.map((placement) => {
    const { card, pile, isFaceUp } = placement;
    if (!isFaceUp || pile === "collected") return null;
    if (pile === "trick") {
      const { mark } = decisions.find(({ type, played }) => type === "play" && played === card) ?? {};
      if (mark) return placeOnCard(createMark(mark), layout, placement, MARK_OFFSET);
    }
    const value = values.find(({ action }) => action === card);
    const label = value && createValueLabel(verdict, value, placement);
    return label && placeOnCard(label, layout, placement, VALUE_OFFSET);
  });
}

/** Returns the mark of a seat's costliest marked decision in the bidding, if it has one. */
export function createBidMark(decisions, seat) {
  const isMarked = (each) => each.seat === seat && each.mark && getPhase(each) === "bidding";
  const [worst] = sortByLoss(decisions.filter(isMarked));
  return worst && createMark(worst.mark);
}
