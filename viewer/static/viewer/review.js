// Looks things up in a game's review. docs/review.md explains its fields.

import { canSeePrivate } from "./viewpoint.js";

// As in matches/review/summary.py, these count as play, and all other decisions as bidding.
const CARD_DECISIONS = ["draw", "pass", "play"];

export const getPhase = ({ type }) => (CARD_DECISIONS.includes(type) ? "play" : "bidding");

/** Returns the step of each of a round's actions. Faults take steps too, so the numbers differ. */
export const listActionSteps = ({ frames }) =>
  frames.flatMap(({ action }, step) => (action ? [step] : []));

/** Returns a copy of a review in which each decision has the `step` that shows it being made. */
export function addSteps(review, game) {
  const steps = game.rounds.map(listActionSteps);
  const addStep = (decision) => ({ ...decision, step: steps[decision.round - 1][decision.index] });
  return { ...review, decisions: review.decisions.map(addStep) };
}

/** A review may lack its last rounds while it is computed, and its first if they are copies. */
export const isFinished = (review) => (review.rounds.at(-1)?.round ?? 0) === review.round_count;

/** Returns a number that is negative if a decision comes before the cursor, and zero if at it. */
export const compareToCursor = (decision, { round, step }) =>
  decision.round - round.number || decision.step - step;

/** A verdict names the seat's legal cards, so one seat sees only its own, and only once made. */
export function getKnownDecisions(review, cursor, viewpoint) {
  if (viewpoint === null) return review?.decisions ?? [];
  const isKnown = (each) => canSeePrivate(viewpoint, each.seat) && compareToCursor(each, cursor) <= 0;
  return review?.decisions.filter(isKnown) ?? [];
}

/** Returns the known decisions of the cursor's round, up to and including its step. */
export function getRoundDecisions(review, cursor, viewpoint) {
  const isMade = ({ round, step }) => round === cursor.round.number && step <= cursor.step;
  return getKnownDecisions(review, cursor, viewpoint).filter(isMade);
}

/** Returns the verdict on the action that led to the cursor, if there is a known one. */
export function getVerdict(review, cursor, viewpoint) {
  const last = getRoundDecisions(review, cursor, viewpoint).at(-1);
  return last?.step === cursor.step ? last : null;
}

export const getPlayedValue = ({ values, played }) => values.find(({ action }) => action === played);

/** Returns how many points an action is worth more than the best. It is seldom above zero. */
export const getDifference = ({ values }, { points }) => points - values[0].points;

export const sortByLoss = (decisions) => [...decisions].sort((a, b) => b.loss - a.loss);
