// Keyboard shortcuts, and the dialog that lists them.

import { createButton, html } from "./dom.js";
import { SPEEDS } from "./state.js";

const HELP_TITLE = "Keyboard shortcuts";
const ARROWS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/** Returns pairs of a description and an object that maps key names to handlers. */
function getShortcuts(state, { fourColoursButton, helpDialog }) {
  const bindPair = (backKey, forwardKey, handler) => ({
    [backKey]: () => handler.call(state, -1),
    [forwardKey]: () => handler.call(state, 1),
  });
  const getNext = (list, current) => list[list.indexOf(current) + 1] ?? null;
  const { tables, places: directions } = state.payload;
  const goToEnd = (direction) => state.seek(direction * Infinity);
  const stepSpeed = (direction) => state.setSpeed(SPEEDS[SPEEDS.indexOf(state.speed) + direction]);
  const stepByMistake = (direction) => state.review.stepByMistake(direction);
  const viewAsNextSeat = () => state.setViewpoint(getNext([...directions.keys()], state.viewpoint));
  const compareWithNext = () => state.compareWith(getNext(tables, state.comparedGame?.table));
  return [
    ["Play or pause", { Space: () => state.togglePlay() }],
    ["Go to the previous or next action", bindPair("←", "→", state.stepByAction)],
    ["Go to the previous or next trick", bindPair("↑", "↓", state.stepByTrick)],
    ["Go to the previous or next round", bindPair("Shift ←", "Shift →", state.stepByRound)],
    ["Go to the start or the end", bindPair("Home", "End", goToEnd)],
    ["Go to the previous or next key moment", bindPair("P", "N", state.stepByKeyMoment)],
    ["Start the review, or show or hide it", { R: () => state.review.press() }],
    ["Go to the previous or next mistake in a review", bindPair("J", "K", stepByMistake)],
    ["Play slower or faster", bindPair("-", "+", stepSpeed)],
    ["View the game as the next seat", { V: viewAsNextSeat }],
    ["Show two tables side by side", { S: compareWithNext }],
    ["Turn the four-colour deck on or off", { C: () => fourColoursButton.click() }],
    ["Show this list", { "?": () => helpDialog.showModal() }],
  ];
}

function getKeyName({ key, shiftKey }) {
  if (key in ARROWS) return (shiftKey ? "Shift " : "") + ARROWS[key];
  return { " ": "Space", "=": "+" }[key] ?? (key.length === 1 ? key.toUpperCase() : key);
}

/** Whether the focused element has its own use for the key. */
function isKeyReserved(target, keyName) {
  if (target.closest("select, textarea, dialog[open], input:not([type=range])")) return true;
  if (keyName === "Space") return target.matches("button, summary");
  return target.matches(".v-tabpanel") && ["↑", "↓"].includes(keyName);
}

function fillHelpDialog(dialog, shortcuts) {
  const rows = shortcuts.map(([description, handlers]) => {
    const keys = Object.keys(handlers).map((keyName) => html("kbd", {}, keyName));
    return [html("dt", {}, keys), html("dd", {}, description)];
  });
  dialog.append(
    html("h2", {}, HELP_TITLE),
    html("dl", {}, rows),
    html("p", {}, "Swipe the table to move one action. Click a card to see when it was played."),
    html("p", {}, "To share the current position, copy the URL of this page."),
    createButton({ onclick: () => dialog.close() }, "Close"),
  );
}

/** Starts listening to the keyboard. Returns the help button and its dialog. */
export function installShortcuts(root, state, fourColoursButton) {
  const helpDialog = html("dialog", { class: "v-help", "aria-label": HELP_TITLE });
  const shortcuts = getShortcuts(state, { fourColoursButton, helpDialog });
  const handlers = Object.assign({}, ...shortcuts.map(([, keys]) => keys));
  document.addEventListener("keydown", (event) => {
    const keyName = getKeyName(event);
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (!handlers[keyName] || helpDialog.open || isKeyReserved(event.target, keyName)) return;
    event.preventDefault();
    handlers[keyName]();
  });

  // After a mouse click on a button, Space should still play the game and not press that button.
  root.addEventListener("click", ({ detail: clickCount, target }) => {
    if (clickCount > 0) target.closest("button")?.blur();
  });

  fillHelpDialog(helpDialog, shortcuts);
  const attributes = { "aria-label": HELP_TITLE, title: HELP_TITLE, onclick: handlers["?"] };
  return [createButton(attributes, "?"), helpDialog];
}
