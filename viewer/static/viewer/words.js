// How numbers, cards and actions are written.

import { html } from "./dom.js";

const SIGNS = { C: "♣", D: "♦", H: "♥", S: "♠" };
const JOKERS = { LS: "☆", BS: "★" };
const AS_TEXT = "\ufe0e"; // Without it, phones draw the suits as emoji.

export const number = (value) => String(value).replace("-", "−");
export const signed = (value) => (value > 0 ? `+${value}` : number(value));
export const count = (value, noun) => `${value} ${noun}${value === 1 ? "" : "s"}`;
export const tone = (value) => (value < 0 ? "v-bad" : value > 0 ? "v-good" : "");

export function duration(ms) {
  if (ms >= 1000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 1 ? "under 1 ms" : `${Math.round(ms)} ms`;
}

export function cardLabel(card) {
  const rank = JOKERS[card] ?? card[0].replace("T", "10");
  return html("span", { class: `v-label suit-${card[1]}` }, rank + SIGNS[card[1]] + AS_TEXT);
}

/** Whether someone who sits at `viewpoint`, or at no seat, is in on a seat's secrets. */
export const knows = (viewpoint, seat) => viewpoint === null || viewpoint === seat;

/** "passes the ace of spades", or "passes a card" for a seat that did not see which. */
export function deed(action, viewpoint) {
  return knows(viewpoint, action.seat) ? action.deed : (action.veiled ?? action.deed);
}

export function narration(story, frame, viewpoint) {
  const { action, remark } = frame;
  const sentence = action && `${story.places[action.seat]} ${deed(action, viewpoint)}.`;
  return [sentence, remark].filter(Boolean).join(" ");
}

export function whereabouts(round, frame) {
  return `Round ${round.number}, ${frame.stage}`;
}
