// The bar under the felt, the warnings around it, and what a screen reader announces.

import { createButton, html, keepDrawn } from "../viewer/dom.js";
import {
  describeFinalScores,
  describeHint,
  describeOutcome,
  describeRequest,
} from "./narration.js";

const WARNING_SECONDS = 15;
const OFFLINE_TEXT = "The connection is lost. The game is saved, and goes on when it is back.";
const TICK_MS = 250;
const MAX_ANNOUNCEMENTS = 12;

function describeWait(state) {
  const { view, seating, table } = state;
  if (state.isOver) return describeOutcome(state);
  if (state.summary) return `Round ${view.round} is over.`;
  if (
    state.isUpToDate &&
    !state.pending &&
    view.due !== null &&
    table.seats[view.due].kind !== "bot"
  ) {
    return `Waiting for ${seating.getName(view.due)}…`;
  }
  return state.seat === null ? "You are watching." : "";
}

function getStatus(state) {
  if (state.refusal) return ["refusal", state.refusal, ""];
  if (state.request) {
    // Every other question is on the felt, above its answers.
    const headline = state.request.type === "play" ? describeRequest(state) : "Your turn.";
    return ["turn", headline, state.hint === null ? state.narration : describeHint(state)];
  }
  if (state.isOver && state.table.next_table && state.hasOtherPeople) {
    return ["turn", "A new table is open.", "Press “Play again” to join your friends there."];
  }
  return ["wait", describeWait(state), state.summary || state.isOver ? "" : state.narration];
}

export function askForHint(state) {
  if (!state.request || !state.table.can_hint) return;
  if (state.hint !== null) state.announce(describeHint(state));
  state.ask("hint");
}

function createHintButton(state) {
  const button = createButton({ onclick: () => askForHint(state), "aria-keyshortcuts": "H" });
  state.subscribe(() => {
    button.hidden = !state.table.can_hint;
    button.ariaDisabled = String(!state.request);
    button.textContent = state.request && state.table.hint?.pending ? "Thinking…" : "Hint";
  });
  return button;
}

function createTimer(state) {
  const element = html("span", { class: "t-timer", role: "timer" });
  let warnedRequest = null;
  function draw() {
    const { table, request, receivedAt } = state;
    element.hidden = !table.timer || !state.isUpToDate;
    if (element.hidden) return;
    const elapsed = (performance.now() - receivedAt) / 1000;
    const seconds = Math.max(
      0,
      Math.ceil(Math.min(table.timer.seconds, table.timer.seconds_left - elapsed)),
    );
    element.textContent = `${seconds} s`;
    element.classList.toggle("t-urgent", seconds <= WARNING_SECONDS);
    if (request && seconds <= WARNING_SECONDS && warnedRequest !== request.id) {
      warnedRequest = request.id;
      state.announce(`You have ${seconds} seconds left before a bot plays for you.`);
    }
  }
  state.subscribe(draw);
  setInterval(draw, TICK_MS);
  return element;
}

export function createStatusBar(state) {
  const [headline, detail] = [html("strong"), html("span")];
  const text = html("p", {}, headline, " ", detail);
  const element = html(
    "div",
    { class: "t-status" },
    text,
    createTimer(state),
    createHintButton(state),
  );
  const title = document.title;
  state.subscribe(() => {
    [element.dataset.status, headline.textContent, detail.textContent] = getStatus(state);
    document.title = state.request && state.hasOtherPeople ? `Your turn · ${title}` : title;
  });
  return element;
}

function listWarnings({ table, isOffline, seat: ownSeat }) {
  if (isOffline) return [{ text: OFFLINE_TEXT, isBlocking: true }];
  if (table.state !== "playing") return [];
  const standIns = table.seats.map(({ stand_in: standIn }, seat) => {
    const canReturn = seat === ownSeat && standIn !== null;
    const text = canReturn ? "A house bot is playing for you." : standIn?.text;
    return { text, canReturn, isBlocking: canReturn };
  });
  const warnings = [{ text: table.worker_problem, isBlocking: true }, ...standIns];
  const byText = new Map(warnings.map((warning) => [warning.text, warning]));
  return [...byText.values()].filter(({ text }) => text);
}

export function createWarnings(state) {
  const createWarning = ({ text, canReturn, isBlocking }) => {
    const button =
      canReturn && createButton({ onclick: () => state.ask("return") }, "Take my seat back");
    return html(
      "p",
      { class: `callout warn ${isBlocking ? "t-blocking" : ""}` },
      html("span", {}, text),
      button,
    );
  };
  const element = html("div", { class: "t-warnings", role: "status" });
  const getInputs = () => [JSON.stringify(listWarnings(state))];
  return keepDrawn(state, element, getInputs, () => listWarnings(state).map(createWarning));
}

/** Creates the live region. It is a log, so a quick move does not cut off the one before. */
export function createAnnouncer(state) {
  const log = html("div", { class: "v-visually-hidden", role: "log", "aria-label": "Moves" });
  state.onAnnouncement((text) => {
    log.append(html("p", {}, text));
    if (log.children.length > MAX_ANNOUNCEMENTS) log.firstElementChild.remove();
  });
  let said = [];
  state.subscribe(() => {
    const { request, hint, isOver, table } = state;
    const news = [
      request && describeRequest(state),
      hint !== null && describeHint(state),
      isOver && describeOutcome(state),
      isOver && table.result && (table.comparison?.text ?? describeFinalScores(state)),
    ].filter(Boolean);
    for (const text of news) if (!said.includes(text)) state.announce(text);
    said = news;
  });
  return log;
}
