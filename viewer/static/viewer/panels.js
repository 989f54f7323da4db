// The tabs beside the table. Each panel subscribes to the state and updates itself.

import { createDecisionsPanel } from "./decisions.js";
import {
  createHint,
  createSideDot,
  createTableHead,
  createTextButton,
  html,
  keepDrawn,
  markCurrent,
} from "./dom.js";
import { createScoreCell } from "./felt.js";
import { describeAction, formatDuration } from "./formatting.js";
import { createReviewPanel } from "./review-panel.js";
import { createTabs } from "./tabs.js";
import { canSeePrivate } from "./viewpoint.js";

/** Creates an element that shows `createContent(game)` for as much of the game as is known. */
function createGameView(state, createContent, attributes = {}) {
  const getInputs = () => [state.knownGame];
  return keepDrawn(state, html("div", attributes), getInputs, () => createContent(state.knownGame));
}

function createScoreSheet(state) {
  let rows = [];
  const element = createGameView(state, (game) => {
    rows = game.rounds.map((round) => createScoreRow(state, round));
    const names = game.sides.map((name, side) => [createSideDot(game, side), name]);
    const head = createTableHead(html("abbr", { title: "Round" }, "#"), ...names);
    const body = html("tbody", {}, rows);
    return html("table", { class: "v-score-sheet", "data-sides": names.length }, head, body);
  });
  state.subscribe(() => markCurrent(rows, rows[state.position.roundIndex]));
  return element;
}

function createScoreRow(state, { number, sheet, isInProgress }) {
  const reason = isInProgress ? "This round is being played." : "A fault ended this round early.";
  const button = createTextButton(null, { "aria-label": `Round ${number}` }, number);
  return html(
    "tr",
    { onclick: () => state.goTo(number, 0) },
    html("th", { scope: "row" }, button),
    sheet?.map(createScoreCell) ?? html("td", { colspan: state.game.sides.length }, reason),
  );
}

/** Lists events, each with a `round` and a `step`, and marks the latest in the current round. */
function createEventList(state, { findEvents, createContent, getEmptyText }) {
  let [events, items] = [[], []];
  const element = createGameView(state, (game) => {
    events = findEvents(game);
    items = events.map((event) => {
      const onclick = () => state.goTo(event.round, event.step);
      return html("li", {}, createTextButton(onclick, {}, createContent(event)));
    });
    if (items.length === 0) return createHint(getEmptyText(game));
    return html("ol", { class: "v-events" }, items);
  });
  state.subscribe(() => {
    const { round, step } = state.cursor;
    const hasHappened = (event) => event.round === round.number && event.step <= step;
    markCurrent(items, items[events.findLastIndex(hasHappened)]);
  });
  return element;
}

function createKeyMomentsPanel(state) {
  return createEventList(state, {
    findEvents: (game) => game.moments,
    createContent: ({ round, side, title, text, good }) => [
      html("small", {}, `Round ${round}`),
      html("b", { class: good ? "v-good" : "v-bad" }, title),
      html("span", {}, createSideDot(state.game, side), text),
    ],
    getEmptyText: (game) =>
      game.isInProgress
        ? "There are no key moments so far. A round’s moments are listed once it is scored."
        : "This game had no set contracts, nils, bag penalties or faults.",
  });
}

function findNotes(game) {
  return game.rounds.flatMap((round) =>
    round.frames.flatMap(({ action }, step) =>
      action?.note ? { round: round.number, step, action } : [],
    ),
  );
}

function createNotesPanel(state) {
  return createEventList(state, {
    findEvents: findNotes,
    createContent: ({ round, action }) => [
      html("small", {}, `Round ${round} · ${formatDuration(action.ms)}`),
      html("b", {}, describeAction(state.payload, action)),
      html("span", {}, action.note),
    ],
    getEmptyText: () => `There are no notes by ${state.payload.places[state.viewpoint]} so far.`,
  });
}

function createLogs({ game, knownGame, payload, viewpoint }) {
  const logs = payload.logs.filter(({ seat }) => canSeePrivate(viewpoint, seat));
  if (logs.length === 0) return createHint("Choose “Show all hands” to read other seats’ logs.");
  if (knownGame.isInProgress) {
    return createHint("A log covers the whole game. Go to the end, or choose “Show all hands”.");
  }
  return logs.map(({ seat, text }) => [
    html("p", { class: "v-log-title" }, `${game.seats[seat]} (${payload.places[seat]})`),
    text ? html("pre", { class: "v-log" }, text) : createHint("The bot wrote nothing to its log."),
  ]);
}

const createLogPanel = (state) => createGameView(state, () => createLogs(state));

function createRulesPanel({ payload }) {
  return html("ul", { class: "v-rules" }, payload.rules.map((line) => html("li", {}, line)));
}

/** Faults are shown above the tabs, because they are what a bot's author most needs to see. */
function createFaultList(state) {
  const createFault = ({ round, step, title, text }) => {
    const content = [html("b", {}, title, " →"), html("span", {}, text)];
    return createTextButton(() => state.goTo(round, step), {}, content);
  };
  const createContent = (game) => game.moments.filter((moment) => moment.fault).map(createFault);
  return createGameView(state, createContent, { class: "v-faults", tabindex: -1 });
}

export function createPanels(state) {
  const panels = [
    ["Scores", createScoreSheet],
    ["Moments", createKeyMomentsPanel],
    ["Round", createDecisionsPanel],
    state.review.hasTab && ["Review", createReviewPanel],
    findNotes(state.game).length > 0 && ["Notes", createNotesPanel],
    state.payload.logs.length > 0 && ["Log", createLogPanel],
    ["Rules", createRulesPanel],
  ];
  const tabs = panels.filter(Boolean).map(([name, create]) => [name, () => create(state)]);
  const { elements, open } = createTabs("About the game", tabs);
  let openCount = state.review.data ? null : 0; // A game that has a review opens with it.
  state.subscribe(() => {
    if (state.review.hasTab && openCount !== state.review.openCount) open("Review");
    openCount = state.review.openCount;
  });
  return html("div", { class: "v-panels" }, createFaultList(state), elements);
}
