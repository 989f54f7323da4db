// Writes the decision that is due at a step as a position for `spar test`. See docs/lab.md.
// The text has only what the seat that decides knew.

import { canSeeHand, canSeePrivate, getKnownAction } from "./viewpoint.js";

const CALL_TYPES = ["blind", "sure", "maybe", "nil", "bid"];

function formatCall({ places }, { seat, type, choice }) {
  const label = ["sure", "maybe"].includes(type) ? `${type} ` : "";
  const call = type === "bid" && choice === 0 ? "nil" : String(choice).replace("_", " ");
  return `${places[seat]} ${label}${call}`;
}

/** Returns one line for each trick. */
function formatTricks({ places }, cards) {
  const length = Math.ceil(cards.length / places.length);
  const getTrick = (_, i) => cards.slice(i * places.length, (i + 1) * places.length).join(" ");
  return Array.from({ length }, getTrick).join("\n        ");
}

/** Returns the step whose decision is meant. A fault that ended the game stands for its cause. */
export function findDecisionStep({ frames }, step) {
  const isLastFault = frames[step].due === null && frames[step].fault;
  const found = isLastFault ? step - 1 : step;
  return frames[found].due === null ? null : found;
}

/** Returns the position, or null if the viewpoint may not see the cards of the seat that is due. */
export function formatPosition(payload, game, round, step, viewpoint) {
  const frame = round.frames[step];
  const seat = frame.due;
  if (!canSeePrivate(viewpoint, seat)) return null;
  const actions = round.frames
    .slice(0, step + 1)
    .flatMap(({ action }) => getKnownAction(action, seat) ?? []);
  const getChoices = (type, isWanted = () => true) =>
    actions.filter((each) => each.type === type && isWanted(each)).map(({ choice }) => choice);
  const calls = actions.filter(({ type }) => CALL_TYPES.includes(type));
  const fields = {
    position: `Board ${payload.board}, table ${game.table}, round ${round.number}, step ${step}`,
    rules: payload.rules_name,
    round: round.number,
    dealer: payload.places[round.dealer],
    scores: frame.scores.join(" "),
    bags: frame.bags.join(" "),
    bids: calls.map((call) => formatCall(payload, call)).join(", "),
    passed: getChoices("pass", (each) => each.seat === seat).join(" "),
    received: getChoices("pass", (each) => each.seat !== seat && each.choice).join(" "),
    played: formatTricks(payload, getChoices("play")),
    seat: payload.places[seat],
    hand: canSeeHand(seat, seat, frame) ? frame.hands[seat].join(" ") : "",
    discards: round.deck.filter((card) => frame.discards[seat].includes(card)).join(" "),
    card: (payload.draw && frame.stock[0]) || "",
  };
  const lines = Object.entries(fields)
    .filter(([, value]) => value !== "")
    .map(([key, value]) => `${key}: ${value}`);
  // One seat's view never shows what happens next.
  const next = viewpoint === null && round.frames[step + 1]?.action;
  if (next) lines.push(`# In the game: ${next.choice}`);
  return [...lines, "expect:", "avoid:", ""].join("\n");
}
