// The Round tab: a list of the decisions before the first lead, and then a row for each trick.

import {
  createHint,
  createTableHead,
  createTextButton,
  html,
  markCurrent,
  setChildren,
} from "./dom.js";
import { createCardLabel, describeAction, formatDuration } from "./formatting.js";

/** Returns, for each step, a button that goes to it, or null if the step has no action. */
function createActionButtons(state, round) {
  return round.frames.map(({ action, gathered: trickIndex, trick }, step) => {
    if (!action) return null;
    const text = describeAction(state.payload, action, state.viewpoint);
    const showsTime = action.ms !== undefined && state.viewpoint === null;
    const title = showsTime ? `Decided in ${formatDuration(action.ms)}` : null;
    // The arrow keys reach every step, so the Tab key need not stop at each of sixty buttons.
    const attributes = { tabindex: -1, title };
    const onclick = () => state.goTo(round.number, step);
    if (action.type !== "play") return createTextButton(onclick, attributes, text);

    const label = createCardLabel(action.choice);
    const button = createTextButton(onclick, { ...attributes, "aria-label": text }, label);
    button.classList.toggle("v-led", trick.length === 1);
    button.classList.toggle("v-won", round.tricks[trickIndex]?.winner === action.seat);
    return button;
  });
}

function arrangeButtons({ places: directions }, round, buttons) {
  const listItems = [];
  const tricks = [];
  round.frames.forEach(({ action, gathered: trickIndex }, step) => {
    if (action?.type === "play") (tricks[trickIndex] ??= [])[action.seat] = buttons[step];
    else if (action) listItems.push(html("li", {}, buttons[step]));
  });
  const list = html("ol", {}, listItems);
  if (tricks.length === 0) return [list, createHint("No card was played.")];

  const rows = tricks.map((cards, index) => {
    const cells = directions.map((_, seat) => html("td", {}, cards[seat]));
    return html("tr", {}, html("th", { scope: "row" }, index + 1), cells);
  });
  const head = createTableHead("Trick", ...directions);
  return [
    list,
    html("table", { class: "v-tricks" }, head, html("tbody", {}, rows)),
    createHint("A dot marks the card that was led, and a box marks the card that won."),
  ];
}

export function createDecisionsPanel(state) {
  const element = html("div", { class: "v-decisions" });
  let drawn = {};
  state.subscribe(() => {
    const { viewpoint } = state;
    const { round, step, frame } = state.cursor;
    if (drawn.round !== round || drawn.viewpoint !== viewpoint) {
      drawn = { round, viewpoint, buttons: createActionButtons(state, round) };
      setChildren(element, arrangeButtons(state.payload, round, drawn.buttons));
    }
    // From one seat's viewpoint, later actions and the winner of an unfinished trick are hidden.
    drawn.buttons.forEach((button, buttonStep) => {
      const isUnfinished =
        round.frames[buttonStep].gathered === frame.gathered && frame.winner === null;
      button?.toggleAttribute("hidden", viewpoint !== null && buttonStep > step);
      button?.classList.toggle("v-unfinished", viewpoint !== null && isUnfinished);
    });
    markCurrent(drawn.buttons.filter(Boolean), drawn.buttons[step]);
  });
  return element;
}
