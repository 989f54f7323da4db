// The Review tab's view of one decision: the verdict, and the value of each legal action.

import { createHint, createTableHead, html, setCssVariables } from "./dom.js";
import { describeAction, describePosition, formatSigned, pluralise } from "./formatting.js";
import { getDifference, listActionSteps } from "./review.js";
import {
  BEST_SYMBOL,
  createChoiceLabel,
  createMark,
  explainVerdict,
  formatChance,
  formatPoints,
  isCardChoice,
  nameVerdict,
  roundLoss,
} from "./review-text.js";
import { canSeePrivate, getKnownAction } from "./viewpoint.js";

// A bar is full at the decision's largest loss, or at this one, so that a small loss looks small.
const MIN_FULL_BAR_POINTS = 30;

/** Returns the link to a table at the position before the current action, if the page has one. */
export function createTryLink({ review, cursor: { round, step, frame }, viewpoint }) {
  if (!review.tryUrl || !frame.action || !canSeePrivate(viewpoint, frame.action.seat)) return null;
  const url = new URL(review.tryUrl, location.href);
  url.searchParams.set("round", round.number);
  url.searchParams.set("index", listActionSteps(round).indexOf(step));
  const title = "Take this seat just before this decision, and play on against bots";
  return html("a", { class: "v-button v-try", href: url, title }, "Try it yourself");
}

/** Joins equivalent cards, which have the same suit and value, into one row. */
function groupValues(decision) {
  const groups = new Map();
  for (const value of decision.values) {
    const { action, points, error, chance } = value;
    const key = isCardChoice(decision) ? [action[1], points, error, chance].join() : action;
    groups.set(key, [...(groups.get(key) ?? []), value]);
  }
  return [...groups.values()];
}

function createValueRow(decision, group, fullBar) {
  const [value] = group;
  const has = (action) => group.some((each) => each.action === action);
  const [isBest, isPlayed] = [has(decision.best), has(decision.played)];
  const difference = getDifference(decision, value);
  const labels = group.map(({ action }) => {
    const tag = action === decision.played && html("small", {}, " (chosen)");
    return [html("span", {}, createChoiceLabel(decision, action), tag), " "];
  });
  const margin = html("small", {}, ` ± ${roundLoss(value.error)}`);
  const loss = isBest ? `${BEST_SYMBOL} best` : [formatSigned(roundLoss(difference)), margin];
  const lossCell = html("td", { class: "v-loss" }, loss);
  setCssVariables(lossCell, { share: Math.max(0, -difference / fullBar) });
  return html(
    "tr",
    { class: [isBest && "v-best", isPlayed && "v-chosen"].filter(Boolean).join(" ") },
    html("th", { scope: "row" }, labels),
    html("td", {}, formatPoints(value.points)),
    lossCell,
    html("td", {}, formatChance(value.chance)),
  );
}

function createValueTable(decision) {
  const losses = decision.values.map((value) => -getDifference(decision, value));
  const fullBar = Math.max(MIN_FULL_BAR_POINTS, ...losses);
  const rows = groupValues(decision).map((group) => createValueRow(decision, group, fullBar));
  const head = createTableHead("Choice", "Points", "Against best", "To win");
  return html("table", { class: "v-values" }, head, html("tbody", {}, rows));
}

function explainValues(direction, { deals }) {
  return [
    createHint(
      `Judged only by what ${direction} knew, not by the hidden cards. The review tried each choice in ` +
        `up to ${pluralise(deals, "deal")} that fit what ${direction} had seen.`,
    ),
    createHint(
      "Points: how far the side can expect to be ahead in this round. ±: the margin of error " +
        "(95%). To win: its chance of winning the game.",
    ),
  ];
}

function explainNoVerdict({ review: { data }, cursor: { round, frame }, viewpoint, payload }) {
  const { action, faulted } = frame;
  if (!action) return "Step to a bid or a card, or go to the next mistake.";
  const direction = payload.places[action.seat];
  if (!canSeePrivate(viewpoint, action.seat)) {
    return `A verdict would reveal ${direction}’s cards. Choose “Show all hands” to see it.`;
  }
  if (!data.players.some(({ seat }) => seat === action.seat)) {
    return `This review does not cover ${direction}.`;
  }
  if (faulted.includes(action.seat)) return "The referee’s choices are not reviewed.";
  if (!data.rounds.some((outlook) => outlook.round === round.number)) {
    return "This round has not been reviewed.";
  }
  return `${direction} had no real choice: there was one legal action, or all were equivalent.`;
}

function createNote({ note, stand_in: isStandIn }) {
  return html("p", {}, isStandIn ? note : ["Its note:", html("q", { class: "v-note" }, note)]);
}

export function createDecisionView(state) {
  const { review, payload, cursor, viewpoint, game } = state;
  const { verdict } = review;
  const action = getKnownAction(cursor.frame.action, viewpoint);
  const heading = verdict && [verdict.mark && createMark(verdict.mark), nameVerdict(verdict)];
  const player = action && `${action.stand_in ? "a stand-in for " : ""}${game.seats[action.seat]}`;
  const where = [describePosition(cursor), player].filter(Boolean);
  return [
    html(
      "div",
      { class: "v-verdict", "data-mark": verdict?.mark },
      html("div", {}, html("h2", {}, heading ?? "No verdict"), html("small", {}, where.join(" · "))),
      createTryLink(state),
      html(
        "p",
        {},
        action && html("b", {}, `${describeAction(payload, action)}. `),
        verdict ? explainVerdict(payload, verdict) : explainNoVerdict(state),
      ),
      action?.note && createNote(action),
    ),
    verdict && [createValueTable(verdict), explainValues(payload.places[verdict.seat], verdict)],
  ];
}
