// The keyboard, its help, and swipes.

import { html } from "./dom.js";
import { SPEEDS } from "./player.js";

/** Each row is what the help says, and then the keys with what they do. */
function bindings(player, { colours, help }) {
  const both = (back, on, act) => ({ [back]: () => act(-1), [on]: () => act(1) });
  const nextOf = (list, current) => list[list.indexOf(current) + 1] ?? null;
  const { tables } = player.story;
  const seats = [...player.story.places.keys()];
  const faster = (way) => player.setSpeed(SPEEDS[SPEEDS.indexOf(player.speed) + way]);
  return [
    ["Play or pause", { Space: () => player.togglePlay() }],
    ["Back or on one action", both("←", "→", (way) => player.stepAction(way))],
    ["Back or on one trick", both("↑", "↓", (way) => player.stepTrick(way))],
    ["Back or on one round", both("Shift ←", "Shift →", (way) => player.stepRound(way))],
    ["The start or the end", both("Home", "End", (way) => player.seek(way * Infinity))],
    ["Back or on to a moment that mattered", both("P", "N", (way) => player.stepMoment(way))],
    ["Slower or faster", both("-", "+", faster)],
    ["See as the next seat", { V: () => player.setViewpoint(nextOf(seats, player.viewpoint)) }],
    ["Tables side by side", { S: () => player.setBeside(nextOf(tables, player.beside?.table)) }],
    ["Four-colour deck", { C: () => colours.click() }],
    ["This help", { "?": () => help.showModal() }],
  ];
}

const ARROWS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

function nameOf({ key, shiftKey }) {
  if (key in ARROWS) return (shiftKey ? "Shift " : "") + ARROWS[key];
  return { " ": "Space", "=": "+" }[key] ?? (key.length === 1 ? key.toUpperCase() : key);
}

/** Whether the focused element has its own use for the key. */
function taken(target, name) {
  if (target.closest("select, textarea, dialog[open], input:not([type=range])")) return true;
  if (name === "Space") return target.matches("button, summary");
  return target.matches(".v-tabpanel") && ["↑", "↓"].includes(name);
}

/** Listen to the keyboard. Returns the help's button and its dialog. */
export function keyboard(root, player, colours) {
  const help = html("dialog", { class: "v-help", "aria-label": "Keys" });
  const rows = bindings(player, { colours, help });
  const acts = Object.assign({}, ...rows.map(([, keys]) => keys));
  document.addEventListener("keydown", (event) => {
    const name = nameOf(event);
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (!acts[name] || help.open || taken(event.target, name)) return;
    event.preventDefault();
    acts[name]();
  });

  // After a click on a control, the keys should go on steering the game and not that control.
  root.addEventListener("click", ({ detail, target }) => {
    if (detail > 0) target.closest("button")?.blur();
  });

  const caps = (keys) => Object.keys(keys).map((key) => html("kbd", {}, key));
  const list = rows.map(([what, keys]) => [html("dt", {}, caps(keys)), html("dd", {}, what)]);
  const button = (attributes, text) =>
    html("button", { type: "button", class: "v-button", ...attributes }, text);
  help.append(
    html("h2", {}, "Keys"),
    html("dl", {}, list),
    html("p", {}, "Swipe the table to step. Pick a card to go to where it was played."),
    html("p", {}, "The page’s address always names the position, so share it as it is."),
    button({ onclick: () => help.close() }, "Close"),
  );
  return [button({ "aria-label": "Keys", title: "Keys", onclick: acts["?"] }, "?"), help];
}

const SWIPE_PX = 30;

export function swipes(player, element) {
  let start = null;
  element.addEventListener("pointerdown", (event) => (start = event));
  element.addEventListener("pointerup", (event) => {
    if (!start || event.pointerType === "mouse") return;
    const [across, down] = [event.clientX - start.clientX, event.clientY - start.clientY];
    const swiped = Math.abs(across) > Math.max(SWIPE_PX, Math.abs(down));
    if (swiped) player.stepAction(-Math.sign(across));
  });
}
