// The panel on the felt: the controls for each decision that is not a card, and a round's score.

import { html } from "../viewer/dom.js";
import { createSummaryLines } from "../viewer/felt.js";
import {
  describeBids,
  describeFinalScores,
  describeOutcome,
  describeRequest,
} from "./narration.js";

const LABELS = {
  look: "Look at my cards",
  blind_nil: "Bid blind nil",
  keep: "Keep it",
  discard: "Take the next card",
  no: "No",
  nil: "Bid nil",
};
const EXPLANATIONS = {
  blind: "Blind nil scores 200 if you take no trick, and loses 200 if you take any.",
  nil: "Nil scores 100 if you take no trick, and loses 100 if you take any.",
  draw: "The card that you do not take is discarded.",
};

function createPanel(kind, title, ...content) {
  const attributes = { role: "group", "aria-labelledby": "t-panel-title", tabindex: -1 };
  const heading = html("h2", { id: "t-panel-title" }, title);
  return html("div", { class: "t-panel", "data-kind": kind, ...attributes }, heading, content);
}

function createChoice(state, label, choose, attributes = {}) {
  const onclick = state.onSingleClick(choose);
  return html("button", { type: "button", class: "t-choice", onclick, ...attributes }, label);
}

function createExchangePanel(state) {
  const { selected, cardsToPass } = state;
  const pass = () => selected.length === cardsToPass && state.act(...selected);
  const attributes = {
    class: "t-choice t-primary",
    "aria-disabled": selected.length < cardsToPass,
  };
  const button = createChoice(
    state,
    cardsToPass > 1 ? "Pass these cards" : "Pass this card",
    pass,
    attributes,
  );
  const advice = state.view.blind.includes(state.seat)
    ? "You must take no trick, so pass the cards that would win one."
    : "Your partner must take no trick, so pass low cards. Blue marks those that you got.";
  const choices = html("div", { class: "t-choices" }, button);
  return createPanel("pass", describeRequest(state), html("p", {}, advice), choices);
}

function createDecisionPanel(state) {
  const { type, legal } = state.request;
  const choices = legal.map((action) => {
    const label = LABELS[action] ?? (type === "bid" && action === 0 ? "Nil" : action);
    const classes = action === state.hint ? "t-choice t-hinted" : "t-choice";
    return createChoice(state, label, () => state.act(action), {
      class: classes,
      "data-action": action,
    });
  });
  const isNumber = typeof legal[0] === "number";
  const notes = [describeBids(state), EXPLANATIONS[type]].filter(Boolean).join(" ");
  return createPanel(
    type,
    describeRequest(state),
    notes && html("p", {}, notes),
    html(
      "div",
      { class: isNumber ? "t-choices t-numbers" : "t-choices", "data-count": legal.length },
      choices,
    ),
  );
}

function createLines(state, row) {
  return html("div", { class: "t-lines" }, createSummaryLines(state.seating, row.sides));
}

function createSummaryPanel(state) {
  const button = createChoice(state, "Next round", () => state.skipWait(), {
    class: "t-choice t-primary",
  });
  const choices = html("div", { class: "t-choices" }, button);
  return createPanel(
    "summary",
    `Round ${state.summary.round}`,
    createLines(state, state.summary),
    choices,
  );
}

/** The buttons are forms of the page, so the site renders them, and this fetches them. */
function createResultPanel(state) {
  const { result, comparison } = state.table;
  const lastRow = state.sheet.at(-1);
  const fetching = { "hx-get": state.config.result_url, "hx-trigger": "load, every 3s" };
  const actions = html("div", { ...fetching, "hx-swap": "outerHTML" });
  htmx.process(actions);
  return createPanel(
    "result",
    describeOutcome(state),
    result && !comparison && html("p", { class: "t-result" }, describeFinalScores(state)),
    result &&
      !comparison && [html("h3", {}, `Round ${lastRow.round}`), createLines(state, lastRow)],
    actions,
  );
}

export function createFeltPanel(state) {
  if (state.isOver) return createResultPanel(state);
  if (state.summary) return createSummaryPanel(state);
  if (!state.request || state.request.type === "play") return null;
  return state.request.type === "pass" ? createExchangePanel(state) : createDecisionPanel(state);
}
