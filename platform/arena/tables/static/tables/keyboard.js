// Playing by keyboard: the arrow keys, the shortcuts, and where the focus goes.

import { html } from "../viewer/dom.js";
import {
  describeHand,
  describeLastTrick,
  describeScores,
  describeSeats,
  describeTrick,
} from "./narration.js";
import { askForHint } from "./status.js";

const KEY_HELP = [
  [["←", "→"], "Go to the previous or next card or choice"],
  [["↑", "↓"], "Go between the cards that you may play"],
  [["0–9"], "Go to a number. For 12, type 1 and then 2"],
  [["Enter"], "Play the card, make the choice, or skip a wait"],
  [["H"], "Ask for a hint"],
];
const READOUTS = {
  c: ["your cards", describeHand],
  t: ["this trick", describeTrick],
  l: ["the last trick", describeLastTrick],
  b: ["the bids and tricks", describeSeats],
  s: ["the score", describeScores],
};

function moveFocus(buttons, step) {
  const index = buttons.indexOf(document.activeElement);
  const next = index < 0 ? Math.min(step, 0) : (index + step) % buttons.length;
  buttons.at(next)?.focus();
}

function handleKey(state, table, key) {
  const find = (selector) => [...table.felt.querySelectorAll(selector)];
  const choices = find("[data-action]");
  const isInHand = table.hand.element.contains(document.activeElement);
  const row = choices.length > 0 && !isInHand ? choices : find(".t-hand button");
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[key];
  if (key === "ArrowLeft" || key === "ArrowRight") moveFocus(row, step);
  else if (step && state.request) moveFocus(choices.length > 0 ? choices : find(".v-legal"), step);
  else if (/^\d$/.test(key)) {
    const findNumber = (text) => choices.find(({ dataset }) => dataset.action === text);
    const isSecondDigit = document.activeElement.dataset.action === "1";
    ((isSecondDigit && findNumber(`1${key}`)) || findNumber(key))?.focus();
  } else if (key === "h") askForHint(state);
  else if (key in READOUTS) state.announce(READOUTS[key][1](state));
  else return false;
  return true;
}

function chooseFocus(state, table) {
  const hinted = table.felt.querySelector(".t-hinted");
  if (hinted) return hinted;
  if (["play", "pass"].includes(state.request?.type)) return table.hand.firstChoice;
  // No bid has the focus at first, so that an Enter meant for something else cannot make one.
  return table.panel.querySelector("[data-kind=summary] button") ?? table.panel.firstElementChild;
}

export function installKeyboard(state, table) {
  const isElsewhere = () =>
    ![document.body, null].includes(document.activeElement) &&
    !document.activeElement.closest(".t-stage");
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isElsewhere() || state.isOver) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (key === "Enter" || key === " ") {
      // A key that is held down would play one card after another.
      if (event.repeat) event.preventDefault();
      else if (!event.target.closest("button, a")) {
        event.preventDefault();
        state.skipWait();
      }
    } else if (handleKey(state, table, key)) event.preventDefault();
  });

  let lastOccasion = null;
  state.subscribe(() => {
    const occasion = [state.request?.id, state.hint, state.summary?.round, state.isOver].join();
    if (occasion === lastOccasion) return;
    lastOccasion = occasion;
    if (!isElsewhere()) chooseFocus(state, table)?.focus({ preventScroll: true });
  });
}

export function createKeyList() {
  const readouts = Object.entries(READOUTS).map(([key, [name]]) => {
    return [[key.toUpperCase()], `Have a screen reader say ${name}`];
  });
  const rows = [...KEY_HELP, ...readouts].map(([keys, text]) => [
    html(
      "dt",
      {},
      keys.map((key) => html("kbd", {}, key)),
    ),
    html("dd", {}, text),
  ]);
  return html("dl", { class: "t-keys" }, rows);
}
