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
import { createMark, nameVerdict } from "./review-text.js";

/** Returns, for each step, a button that goes to it, or null if the step has no action. */
function createActionButtons(state, round) {
  const decisions = state.review.isShown ? state.review.decisions : [];
  const marked = decisions.filter((each) => each.mark && each.round === round.number);
  return round.frames.map(({ action, gathered: trickIndex, trick }, step) => {
    if (!action) return null;
    const text = describeAction(state.payload, action);
    const title = action.ms === undefined ? null : `Decided in ${formatDuration(action.ms)}`;
    // The arrow keys reach every step, so the Tab key need not stop at each of sixty buttons.
    const attributes = { tabindex: -1, title };
    const onclick = () => state.goTo(round.number, step);
    const verdict = marked.find((each) => each.step === step);
    const mark = verdict && createMark(verdict.mark);
    if (action.type !== "play") return createTextButton(onclick, attributes, text, mark);

    attributes["aria-label"] = verdict ? `${text}: ${nameVerdict(verdict)}` : text;
    const button = createTextButton(onclick, attributes, createCardLabel(action.choice), mark);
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
  const getInputs = () => [state.knownRound, state.review.getShown(state.game)];
  keepDrawn(state, element, getInputs, createContent);
  state.subscribe(() => markCurrent(buttons.filter(Boolean), buttons[state.cursor.step]));
  return element;
}
