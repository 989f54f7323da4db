// The Round tab: a list of the decisions before the first lead, and then a row for each trick.

import {
  createHint,
  createTableHead,
  createTextButton,
  html,
  keepDrawn,
  markCurrent,
} from "./dom.js";
import { createCardLabel, describeAction, formatDuration } from "./formatting.js";

/** Returns, for each step, a button that goes to it, or null if the step has no action. */
function createActionButtons(state, round) {
  return round.frames.map(({ action, gathered: trickIndex, trick }, step) => {
    if (!action) return null;
    const text = describeAction(state.payload, action);
    const title = action.ms === undefined ? null : `Decided in ${formatDuration(action.ms)}`;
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
  if (tricks.length === 0) {
    const hint = round.isInProgress ? "No card has been played yet." : "No card was played.";
    return [list, createHint(hint)];
  }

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
  let buttons = [];
  const createContent = () => {
    buttons = createActionButtons(state, state.knownRound);
    return arrangeButtons(state.payload, state.knownRound, buttons);
  };
  keepDrawn(state, element, () => [state.knownRound], createContent);
  state.subscribe(() => markCurrent(buttons.filter(Boolean), buttons[state.cursor.step]));
  return element;
}
