// Puts a review's verdicts into words and symbols.

import { html } from "./dom.js";
import { createCardLabel, describeAction, formatSigned, pluralise } from "./formatting.js";

// The symbols are those of chess, so that a mark does not depend on its colour.
export const MARKS = {
  inaccuracy: { symbol: "?!", name: "Inaccuracy" },
  mistake: { symbol: "?", name: "Mistake" },
  blunder: { symbol: "??", name: "Blunder" },
};
export const BEST_SYMBOL = "✓\ufe0e";

const CHOICE_NAMES = {
  look: "Look",
  blind_nil: "Blind nil",
  no: "No nil",
  nil: "Nil",
  keep: "Keep",
  discard: "Discard",
};

export const formatPoints = (points) => formatSigned(Number(points.toFixed()));
export const formatChance = (chance) => `${Math.round(100 * chance)}%`;
export const isCardChoice = ({ type }) => type === "play" || type === "pass";

/** A small loss keeps its decimal, or it could look the same as its margin of error. */
export const roundLoss = (points) => Number(points.toFixed(Math.abs(points) < 10 ? 1 : 0));

export function createMark(mark) {
  const { symbol, name } = MARKS[mark];
  const attributes = { class: "v-mark", "data-mark": mark, role: "img", "aria-label": name };
  return html("span", { ...attributes, title: name }, symbol);
}

function nameChoice({ type }, action) {
  if (type === "bid") return action === 0 ? "Nil" : `Bid ${action}`;
  return CHOICE_NAMES[action] ?? `${action} ${type}`;
}

/** Returns a short label for one of a decision's actions, such as "Q♥", "Bid 3" or "2 sure". */
export const createChoiceLabel = (decision, action) =>
  isCardChoice(decision) ? createCardLabel(action) : nameChoice(decision, action);

/** Returns the words that follow "The best choice was". */
function describeBest({ card_names: cardNames }, decision) {
  const { type, best } = decision;
  if (isCardChoice(decision)) return `the ${cardNames[best]}`;
  if (type === "bid") return `to bid ${best || "nil"}`;
  if (typeof best === "number") return `to say ${best} ${type}`;
  const phrases = { look: "to look at the cards", no: "not to bid nil" };
  if (type === "draw") return `to ${best} the card that was offered`;
  return phrases[best] ?? `to bid ${CHOICE_NAMES[best].toLowerCase()}`;
}

export function nameVerdict({ mark, loss, error, for_score: isForScore }) {
  if (mark) return MARKS[mark].name;
  if (isForScore) return "Right for the score";
  if (loss === 0) return "Best choice";
  return loss <= error ? "Too close to call" : "Good choice";
}

export function explainVerdict(payload, decision) {
  const { mark, loss, error, for_score: isForScore } = decision;
  if (isForScore) return "It gave up points in this round for a better chance of winning the game.";
  if (loss === 0) return "No other choice was worth more.";
  const cost = `${pluralise(roundLoss(loss), "point")} (±\u00a0${roundLoss(error)})`;
  const best = describeBest(payload, decision);
  if (!mark && loss <= error) {
    return `It may have cost ${cost}, which is within the margin of error. The review’s choice was ${best}.`;
  }
  return `It cost ${mark ? "about" : "only"} ${cost}. The best choice was ${best}.`;
}

/** Returns the verdict in one line, for a table's caption. */
export function createVerdictLine(decision) {
  const { mark, loss, best } = decision;
  return [
    mark && createMark(mark),
    html("b", {}, nameVerdict(decision)),
    mark && ` · cost ${pluralise(roundLoss(loss), "point")}`,
    loss > 0 && [" · best: ", html("b", {}, createChoiceLabel(decision, best))],
  ];
}

export const getAction = ({ game }, { round, step }) => game.rounds[round - 1].frames[step].action;

export function describeDecision(state, decision) {
  const action = getAction(state, decision);
  return `${describeAction(state.payload, action)}${action.stand_in ? " (by a stand-in)" : ""}`;
}

/** Returns a marked decision's tooltip. */
export function describeMistake(state, decision) {
  const cost = pluralise(roundLoss(decision.loss), "point");
  const subject = `${nameVerdict(decision)} in round ${decision.round}`;
  return `${subject}: ${describeDecision(state, decision)}. It cost about ${cost}.`;
}
