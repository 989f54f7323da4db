// Formats numbers, cards and actions.

import { html } from "./dom.js";
import { getKnownAction } from "./viewpoint.js";

const SUIT_SYMBOLS = { C: "♣", D: "♦", H: "♥", S: "♠" };
const JOKER_SYMBOLS = { LS: "☆", BS: "★" };
const TEXT_VARIATION_SELECTOR = "\ufe0e"; // Without it, phones draw the suits as emoji.

export const formatNumber = (value) => String(value).replace("-", "−");
export const formatSigned = (value) => (value > 0 ? `+${value}` : formatNumber(value));
export const pluralise = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const getSignClass = (value) => (value < 0 ? "v-bad" : value > 0 ? "v-good" : "");

export function formatDuration(ms) {
  if (ms >= 1000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 1 ? "under 1 ms" : `${Math.round(ms)} ms`;
}

export function createCardLabel(card) {
  const rank = JOKER_SYMBOLS[card] ?? card[0].replace("T", "10");
  const text = rank + SUIT_SYMBOLS[card[1]] + TEXT_VARIATION_SELECTOR;
  return html("span", { class: `v-card-label suit-${card[1]}` }, text);
}

/** Returns a sentence without its full stop, such as "North passes a card". */
export const describeAction = (payload, { seat, deed }) => `${payload.places[seat]} ${deed}`;

export function describeFrame(payload, { action, remark }, viewpoint) {
  const sentence = action && `${describeAction(payload, getKnownAction(action, viewpoint))}.`;
  return [sentence, remark].filter(Boolean).join(" ");
}

export function describePosition({ round, frame }) {
  return `Round ${round.number}, ${frame.stage}`;
}
