// The tabs beside the table. Each panel subscribes to the state and updates itself.

import { createDecisionsPanel } from "./decisions.js";
import {
  createHint,
  createSideDot,
  createTableHead,
  createTextButton,
  html,
  markCurrent,
} from "./dom.js";
import {
  describeAction,
  formatDuration,
  formatNumber,
  formatSigned,
  getSignClass,
} from "./formatting.js";
import { createTabs } from "./tabs.js";

function createScoreCell({ score, points, arithmetic }) {
  return html(
    "td",
    {},
    html("span", { class: "v-total" }, formatNumber(score)),
    html("span", { class: `v-points ${getSignClass(points)}` }, formatSigned(points)),
    html("span", { class: "v-arithmetic" }, arithmetic),
  );
}

function createScoreSheet(state) {
  const { game } = state;
  const rows = game.rounds.map((round) => {
    const label = { "aria-label": `Round ${round.number}` };
    return html(
      "tr",
      { onclick: () => state.goTo(round.number, 0) },
      html("th", { scope: "row" }, createTextButton(null, label, round.number)),
      round.sheet?.map(createScoreCell) ??
        html("td", { colspan: game.sides.length }, "A fault ended this round early."),
    );
  });
  state.subscribe(() => markCurrent(rows, rows[state.position.roundIndex]));
  const names = game.sides.map((name, side) => [createSideDot(game, side), name]);
  const head = createTableHead(html("abbr", { title: "Round" }, "#"), ...names);
  const body = html("tbody", {}, rows);
  return html("table", { class: "v-score-sheet", "data-sides": names.length }, head, body);
}

/** Lists events, each with a `round` and a `step`, and marks the latest in the current round. */
function createEventList(state, events, createContent) {
  const items = events.map((event) => {
    const onclick = () => state.goTo(event.round, event.step);
    return html("li", {}, createTextButton(onclick, {}, createContent(event)));
  });
  state.subscribe(() => {
    const { round, step } = state.cursor;
    const hasHappened = (event) => event.round === round.number && event.step <= step;
    markCurrent(items, items[events.findLastIndex(hasHappened)]);
  });
  return html("ol", { class: "v-events" }, items);
}

function createKeyMomentsPanel(state) {
  const { moments } = state.game;
  if (moments.length === 0) {
    return createHint("This game had no set contracts, nils, bag penalties or faults.");
  }
  return createEventList(state, moments, ({ round, side, title, text, good }) => [
    html("small", {}, `Round ${round}`),
    html("b", { class: good ? "v-good" : "v-bad" }, title),
    html("span", {}, createSideDot(state.game, side), text),
  ]);
}

function findNotes(game) {
  return game.rounds.flatMap((round) =>
    round.frames.flatMap(({ action }, step) =>
      action?.note ? { round: round.number, step, action } : [],
    ),
  );
}

function createNotesPanel(state) {
  return createEventList(state, findNotes(state.game), ({ round, action }) => {
    const time = action.ms !== undefined && ` · ${formatDuration(action.ms)}`;
    return [
      html("small", {}, `Round ${round}`, time),
      html("b", {}, describeAction(state.payload, action)),
      html("span", {}, action.note),
    ];
  });
}

function createLogPanel({ game, payload }) {
  return payload.logs.map(({ seat, text }) => [
    html("p", { class: "v-log-title" }, `${game.seats[seat]} (${payload.places[seat]})`),
    text ? html("pre", { class: "v-log" }, text) : createHint("The bot wrote nothing to its log."),
  ]);
}

function createRulesPanel({ payload }) {
  return html("ul", { class: "v-rules" }, payload.rules.map((line) => html("li", {}, line)));
}

/** Faults are shown above the tabs, because they are what a bot's author most needs to see. */
function createFaultList(state) {
  const faults = state.game.moments.filter((moment) => moment.fault);
  if (faults.length === 0) return null;
  const buttons = faults.map(({ round, step, title, text }) => {
    const content = [html("b", {}, title, " →"), html("span", {}, text)];
    return createTextButton(() => state.goTo(round, step), {}, content);
  });
  return html("div", { class: "v-faults" }, buttons);
}

export function createPanels(state) {
  const panels = [
    ["Scores", createScoreSheet],
    ["Moments", createKeyMomentsPanel],
    ["Round", createDecisionsPanel],
    findNotes(state.game).length > 0 && ["Notes", createNotesPanel],
    state.payload.logs.length > 0 && ["Log", createLogPanel],
    ["Rules", createRulesPanel],
  ];
  const tabs = panels.filter(Boolean).map(([name, create]) => [name, () => create(state)]);
  const content = [createFaultList(state), createTabs("About the game", tabs)];
  return html("div", { class: "v-panels" }, content);
}
